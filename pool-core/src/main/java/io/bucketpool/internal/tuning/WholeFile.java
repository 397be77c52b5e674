package io.bucketpool.internal.tuning;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;

/**
 * Replaces a file so that readers see the old one or the new one, whenever the process dies. A link is never replaced, since what
 * it leads to may be all that outlasts a restart.
 */
public final class WholeFile {
    private WholeFile() {}

    /** Whoever could read the old file can read the new one, as far as this process may give a file away. */
    static void replace(Path path, byte[] content) throws IOException {
        replace(path, content, true);
    }

    /** Only this process's user can read the new one. */
    public static void replacePrivately(Path path, byte[] content) throws IOException {
        replace(path, content, false);
    }

    /** The JDK's file errors say only the path, and leave the rest to their class. */
    public static String why(Throwable failure) {
        return failure instanceof FileSystemException ? failure.toString() : String.valueOf(failure.getMessage());
    }

    private static void replace(Path path, byte[] content, boolean keepsAccess) throws IOException {
        Path file = RealPath.of(path);
        Path folder = Files.createDirectories(requireNonNull(file.getParent()));
        Path draft = Files.createTempFile(folder, "saving", ".tmp");
        try {
            Files.write(draft, content, WRITE, SYNC);
            if (keepsAccess) {
                copyAccess(file, draft);
            }
            Files.move(draft, file, ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static void copyAccess(Path from, Path to) throws IOException {
        PosixFileAttributeView draft = Files.getFileAttributeView(to, PosixFileAttributeView.class);
        if (draft == null || Files.notExists(from)) {
            return;
        }
        PosixFileAttributes old = Files.readAttributes(from, PosixFileAttributes.class);
        try {
            draft.setPermissions(old.permissions());
            draft.setGroup(old.group());
            draft.setOwner(old.owner());
        } catch (FileSystemException notPermitted) {
            // Only root can change an owner, and some volumes have no permissions. The settings matter more.
        }
    }
}
