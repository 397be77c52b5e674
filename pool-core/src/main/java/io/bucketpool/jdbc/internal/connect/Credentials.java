package io.bucketpool.jdbc.internal.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Who the pool connects as. At most one of the password and its store is given.
 *
 * @param store asked for the password at each connect
 * @param rotated whether these also replace any that the URL holds, which drivers would prefer
 */
public record Credentials(
        @Nullable String user,
        @Nullable String password,
        @Nullable Callable<String> store,
        boolean rotated) {

    /** A file loses the byte order mark and the line breaks that editors add. */
    static Callable<String> inFile(Path file) {
        return () -> {
            try {
                return Files.readString(file).replaceAll("\\A\uFEFF|[\r\n]+\\z", "");
            } catch (IOException e) {
                throw new IOException("passwordFile " + file + " cannot be read as UTF-8 text: " + e, e);
            }
        };
    }

    /** The password as of now. */
    public @Nullable String readPassword() throws SQLException {
        try {
            return store == null ? password : store.call();
        } catch (Exception e) {
            throw new SQLException(e.getMessage(), "28000", e);
        }
    }

    public boolean matches(@Nullable String otherUser, @Nullable String otherPassword) throws SQLException {
        boolean samePassword = MessageDigest.isEqual(bytes(readPassword()), bytes(otherPassword));
        return samePassword && Objects.toString(user, "").equals(Objects.toString(otherUser, ""));
    }

    @Override
    public String toString() {
        return "user " + user;
    }

    private static byte[] bytes(@Nullable String text) {
        return Objects.toString(text, "").getBytes(UTF_8);
    }
}
