package io.bucketpool.internal.tuning;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.List;
import java.util.Optional;

/** Reads and replaces a text file as a whole. A link is never replaced, since what it leads to may be all that outlasts a restart. */
final class SmallFile {
    private SmallFile() {}

    /** Empty if there is no file. A failure never repeats the content, since the path may be some other file's. */
    static Optional<String> read(Path path, int largest) throws IOException {
        Path file = RealPath.of(path);
        if (Files.notExists(file)) {
            return Optional.empty();
        }
        if (Files.size(file) > largest || !Files.isRegularFile(file)) {
            throw new IOException("it is not a file of at most " + largest + " bytes");
        }
        try {
            return Optional.of(Files.readString(file).replaceFirst("^\uFEFF", ""));
        } catch (CharacterCodingException e) {
            throw new IOException("it is not UTF-8 text", e);
        }
    }

    /** Readers see the old file or the new one, whenever the process dies. */
    static void write(Path path, List<String> lines) throws IOException {
        Path file = RealPath.of(path);
        Path folder = Files.createDirectories(requireNonNull(file.getParent()));
        Path draft = Files.createTempFile(folder, "saving", ".tmp");
        try {
            Files.write(draft, lines, WRITE, SYNC);
            copyAccess(file, draft);
            Files.move(draft, file, ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Refuses a format that is missing, or later than {@code known}. */
    static void checkFormat(String format, int known) throws IOException {
        if (!format.strip().matches("[1-9][0-9]{0,8}")) {
            throw new IOException("it does not state a format, so it is damaged or is some other file");
        } else if (Integer.parseInt(format.strip()) > known) {
            throw new IOException("it has format " + format.strip() + ", and this release reads only format " + known);
        }
    }

    /** Whoever could read the old file can read the new one, as far as this process may give a file away. */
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
