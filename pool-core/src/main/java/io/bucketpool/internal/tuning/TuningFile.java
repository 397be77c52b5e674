package io.bucketpool.internal.tuning;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.bucketpool.Setting;
import java.io.IOException;
import java.io.StringReader;
import java.net.URLEncoder;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Set;

/** The stored form of one pool's saved settings. docs/settings.md describes it. */
record TuningFile(Path path, String poolName) {
    private static final int FORMAT = 1;
    private static final int LARGEST = 65_536;
    private static final String REPLACED = ".configured";
    /** The last line. A file that was cut short in a number would otherwise read as a smaller value. */
    private static final String END = "end=true";

    /** A saved value, and the configured one that it stood in for. */
    record Entry(Setting setting, String value, String replaced) {}

    /** Where the path leads now. A link is never replaced, since what it leads to may be all that outlasts a restart. */
    Path target() throws IOException {
        return RealPath.of(path);
    }

    /** No file means no entries. A failure never repeats the content, since the path may be some other file's. */
    List<Entry> read() throws IOException {
        Path file = target();
        if (Files.notExists(file)) {
            return List.of();
        }
        if (Files.size(file) > LARGEST || !Files.isRegularFile(file)) {
            throw new IOException("it is not a file of at most " + LARGEST + " bytes");
        }
        try {
            return parse(Files.readString(file).replaceFirst("^\uFEFF", ""));
        } catch (CharacterCodingException e) {
            throw new IOException("it is not UTF-8 text", e);
        } catch (IllegalArgumentException e) {
            throw new IOException("it is damaged: " + e.getMessage(), e);
        }
    }

    /** Readers see the old file or the new one, whenever the process dies. */
    void write(List<Entry> entries) throws IOException {
        List<String> lines = new ArrayList<>(List.of(
                "# Settings that were changed live and saved. Bucketpool writes this file.",
                "format=" + FORMAT,
                "pool=" + encodedName()));
        for (Entry entry : entries) {
            lines.add(entry.setting.key() + "=" + entry.value);
            lines.add(entry.setting.key() + REPLACED + "=" + entry.replaced);
        }
        lines.add(END);
        Path file = target();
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

    private List<Entry> parse(String text) throws IOException {
        Properties lines = new Properties();
        lines.load(new StringReader(text));
        checkEnvelope(lines, text);
        List<Entry> entries = new ArrayList<>();
        for (Setting setting : Setting.values()) {
            if (lines.containsKey(setting.key()) && lines.containsKey(setting.key() + REPLACED)) {
                entries.add(new Entry(setting, take(lines, setting, ""), take(lines, setting, REPLACED)));
            }
        }
        if (!Set.of("format", "pool", "end").containsAll(lines.keySet())) {
            throw new IOException("it has a setting that this release does not know, or one without its pair");
        }
        return entries;
    }

    private void checkEnvelope(Properties lines, String text) throws IOException {
        String format = lines.getProperty("format", "").strip();
        if (!format.matches("[1-9][0-9]{0,8}")) {
            throw new IOException("it does not state a format, so it is damaged or is some other file");
        } else if (Integer.parseInt(format) > FORMAT) {
            throw new IOException("it has format " + format + ", and this release reads only format " + FORMAT);
        } else if (!text.strip().endsWith(END)) {
            throw new IOException("it is cut short: its last line is not " + END);
        } else if (!encodedName().equals(lines.getProperty("pool", "").strip())) {
            throw new IOException("it was saved by a pool of another name");
        }
    }

    private static String take(Properties lines, Setting setting, String suffix) throws IOException {
        String name = setting.key() + suffix;
        String value = String.valueOf(lines.remove(name)).strip();
        if (!setting.allows(value)) {
            throw new IOException("it is damaged: " + name + " must be " + setting.allowed());
        }
        return value;
    }

    private String encodedName() {
        return URLEncoder.encode(poolName, UTF_8);
    }
}
