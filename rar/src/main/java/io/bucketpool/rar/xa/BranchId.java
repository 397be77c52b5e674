package io.bucketpool.rar.xa;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** The contents of an id, with a character for each byte. Servers and drivers wrap and copy ids, so nothing else can be compared. */
record BranchId(int format, String global, String qualifier) implements Xid {

    static BranchId of(Xid xid) {
        return new BranchId(xid.getFormatId(), text(xid.getGlobalTransactionId()), text(xid.getBranchQualifier()));
    }

    @Override
    public int getFormatId() {
        return format;
    }

    @Override
    public byte[] getGlobalTransactionId() {
        return global.getBytes(ISO_8859_1);
    }

    @Override
    public byte[] getBranchQualifier() {
        return qualifier.getBytes(ISO_8859_1);
    }

    @Override
    public String toString() {
        HexFormat hex = HexFormat.of();
        return format + ":" + hex.formatHex(getGlobalTransactionId()) + ":" + hex.formatHex(getBranchQualifier());
    }

    private static String text(byte @Nullable [] bytes) {
        return bytes == null ? "" : new String(bytes, ISO_8859_1);
    }
}
