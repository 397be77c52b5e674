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
import java.nio.file.Files;
import java.nio.file.Path;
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

    /** No file means no entries. A failure never repeats the content, since the path may be some other file's. */
    List<Entry> read() throws IOException {
        if (Files.notExists(path)) {
            return List.of();
        }
        if (Files.size(path) > LARGEST || !Files.isRegularFile(path)) {
            throw new IOException("it is not a file of at most " + LARGEST + " bytes");
        }
        try {
            return parse(Files.readString(path).replaceFirst("^\uFEFF", ""));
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
        Path folder = Files.createDirectories(requireNonNull(path.getParent()));
        Path draft = Files.createTempFile(folder, "saving", ".tmp");
        try {
            Files.move(Files.write(draft, lines, WRITE, SYNC), path, ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private List<Entry> parse(String text) throws IOException {
        Properties lines = new Properties();
        lines.load(new StringReader(text));
        checkEnvelope(lines, text);
        List<Entry> entries = new ArrayList<>();
        for (Setting setting : Setting.values()) {
            if (lines.containsKey(setting.key()) && lines.containsKey(setting.key() + REPLACED)) {
                entries.add(new Entry(setting, take(lines, setting.key()), take(lines, setting.key() + REPLACED)));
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

    private static String take(Properties lines, String name) throws IOException {
        String value = String.valueOf(lines.remove(name)).strip();
        if (!value.matches("[0-9]{1,18}|true|false")) {
            throw new IOException("it is damaged: " + name + " is neither a whole number nor true or false");
        }
        return value;
    }

    private String encodedName() {
        return URLEncoder.encode(poolName, UTF_8);
    }
}
