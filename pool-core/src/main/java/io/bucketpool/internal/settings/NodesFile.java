package io.bucketpool.internal.settings;

import io.bucketpool.Setting;
import io.bucketpool.internal.text.Refusal;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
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

    @SuppressWarnings("UnusedException") // The reason has all that the cause says.
    private String text() {
        try {
            BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
            // Opening a pipe would wait for its writer.
            if (!file.isRegularFile()) {
                throw refusal("it is not a file");
            } else if (file.size() > LARGEST) {
                throw refusal("it has over " + LARGEST + " bytes");
            }
            return Files.readString(path);
        } catch (NoSuchFileException e) {
            throw refusal("there is no such file");
        } catch (CharacterCodingException e) {
            throw refusal("it is not UTF-8 text");
        } catch (IOException e) {
            throw refusal("it cannot be read: " + e);
        }
    }
}
