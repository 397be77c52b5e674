package io.bucketpool.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.bucketpool.Setting;
import io.bucketpool.internal.text.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;

/** The file that {@code nodesFile} names. Each read follows its links afresh, since Kubernetes swaps those. */
public record NodesFile(Path path) {
    private static final int LARGEST = 64 * 1024;

    /**
     * Returns at least one node. It may block.
     *
     * @throws IllegalArgumentException naming the file and what is wrong with it
     */
    public List<String> read() {
        List<String> names = NodeNames.parse(text().replaceAll("\uFEFF|#.*", ""), this::refusal);
        if (names.isEmpty()) {
            throw refusal("it lists no node");
        }
        return names;
    }

    public IllegalArgumentException refusal(String reason) {
        return Refusal.of(Setting.NODES_FILE.key(), path, reason);
    }

    /** PowerShell writes UTF-16, with a mark. Bytes that are not text make a name wrong, but not a comment. */
    private String text() {
        byte[] bytes = bytes();
        if (bytes.length > LARGEST) {
            throw refusal("it has over " + LARGEST + " bytes");
        }
        boolean marked = bytes.length > 0 && (bytes[0] == (byte) 0xFF || bytes[0] == (byte) 0xFE);
        return new String(bytes, marked ? UTF_16 : UTF_8);
    }

    @SuppressWarnings("UnusedException") // The reason has all that the cause says.
    private byte[] bytes() {
        try {
            // Opening a pipe would wait for its writer.
            if (!Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()) {
                throw refusal("it is not a file");
            }
            try (InputStream content = Files.newInputStream(path)) {
                return content.readNBytes(LARGEST + 1);
            }
        } catch (NoSuchFileException e) {
            throw refusal("there is no such file");
        } catch (IOException e) {
            throw refusal("it cannot be read: " + e);
        }
    }
}
