package io.bucketpool.internal.tuning;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Follows symbolic links as {@link Path#toRealPath} does, but also to a file or a folder that does not exist yet. */
public final class RealPath {
    private static final int MOST_LINKS = 40;

    private RealPath() {}

    public static Path of(Path absolute) throws IOException {
        return follow(absolute, MOST_LINKS);
    }

    private static Path follow(Path path, int linksLeft) throws IOException {
        Path folder = path.getParent();
        if (folder == null || Files.exists(path)) {
            return path.toRealPath();
        } else if (!Files.isSymbolicLink(path)) {
            return follow(folder, linksLeft).resolve(path.getFileName()).normalize();
        } else if (linksLeft == 0) {
            throw new IOException("its symbolic links lead round in a circle");
        }
        return follow(folder.resolve(Files.readSymbolicLink(path)), linksLeft - 1);
    }
}
