package io.bucketpool.internal.tuning;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bucketpool.Setting;
import java.io.IOException;
import java.io.StringReader;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;

/** The stored form of one pool's saved settings. CONTRIBUTING.md describes it. */
record TuningFile(Path path, String poolName) {
    private static final int FORMAT = 1;
    private static final int LARGEST = 65_536;
    private static final String REPLACED = ".configured";
    /** The last line. A file that was cut short in a number would otherwise read as a smaller value. */
    private static final String END = "end=true";

    /** A saved value, and the configured one that it stood in for. */
    record Entry(Setting setting, String value, String replaced) {}

    /** Where the path leads now. */
    Path target() throws IOException {
        return RealPath.of(path);
    }

    /** No file means no entries. */
    List<Entry> read() throws IOException {
        Optional<String> text = SmallFile.read(path, LARGEST);
        try {
            return text.isEmpty() ? List.of() : parse(text.get());
        } catch (IllegalArgumentException e) {
            throw new IOException("it is damaged: " + e.getMessage(), e);
        }
    }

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
        SmallFile.write(path, lines);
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
        SmallFile.checkFormat(lines.getProperty("format", ""), FORMAT);
        if (!text.strip().endsWith(END)) {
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
