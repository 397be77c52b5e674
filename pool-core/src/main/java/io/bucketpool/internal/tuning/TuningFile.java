package io.bucketpool.internal.tuning;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bucketpool.Setting;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The stored form of one pool's saved settings. CONTRIBUTING.md describes it. */
record TuningFile(Path path, String poolName) {
    private static final int FORMAT = 1;
    private static final int LARGEST = 65_536;
    private static final String REPLACED = ".configured";

    /** A saved value, and the configured one that it stood in for. */
    record Entry(Setting setting, String value, String replaced) {}

    /** Where the path leads now. */
    Path target() throws IOException {
        return RealPath.of(path);
    }

    /** No file means no entries. */
    List<Entry> read() throws IOException {
        Map<String, String> lines = file().read();
        List<Entry> entries = new ArrayList<>();
        for (Setting setting : Setting.live()) {
            if (lines.containsKey(setting.key()) && lines.containsKey(setting.key() + REPLACED)) {
                entries.add(new Entry(setting, take(lines, setting, ""), take(lines, setting, REPLACED)));
            }
        }
        if (!lines.isEmpty()) {
            throw new IOException("it has a setting that this release does not know, or one without its pair");
        }
        return entries;
    }

    void write(List<Entry> entries) throws IOException {
        Map<String, String> lines = new LinkedHashMap<>();
        for (Entry entry : entries) {
            lines.put(entry.setting.key(), entry.value);
            lines.put(entry.setting.key() + REPLACED, entry.replaced);
        }
        file().write("Settings that were changed live and saved.", lines);
    }

    private static String take(Map<String, String> lines, Setting setting, String suffix) throws IOException {
        String name = setting.key() + suffix;
        String value = String.valueOf(lines.remove(name)).strip();
        try {
            setting.parse(value);
        } catch (IllegalArgumentException repeatsTheValue) {
            throw new IOException("it is damaged: " + name + " must be " + setting.allowed());
        }
        return value;
    }

    private PropertiesFile file() {
        return new PropertiesFile(path, FORMAT, URLEncoder.encode(poolName, UTF_8), LARGEST);
    }
}
