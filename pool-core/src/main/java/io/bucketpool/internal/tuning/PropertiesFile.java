package io.bucketpool.internal.tuning;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;

/**
 * A small file of properties that one pool keeps, and that is read and replaced as a whole. Beside its properties, it
 * states its format and its pool, and has a line that marks its end.
 *
 * @param largest its most bytes
 */
record PropertiesFile(Path path, int format, String pool, int largest) {
    /** A file that was cut short in a number would otherwise read as a smaller value. */
    private static final String END = "end=true";

    /** No file means no properties. A failure never repeats the content, since the path may be some other file's. */
    Map<String, String> read() throws IOException {
        Map<String, String> properties = new TreeMap<>();
        Optional<String> text = readText();
        if (text.isEmpty()) {
            return properties;
        }
        Properties lines = new Properties();
        try {
            lines.load(new StringReader(text.get()));
        } catch (IllegalArgumentException e) {
            throw new IOException("it is damaged: " + e.getMessage(), e);
        }
        checkFormat(take(lines, "format"));
        lines.remove("end");
        if (!text.get().strip().endsWith(END)) {
            throw new IOException("it is cut short: its last line is not " + END);
        } else if (!take(lines, "pool").equals(pool.strip())) {
            throw new IOException("it was saved by a pool of another name");
        }
        lines.forEach((key, value) -> properties.put(key.toString(), value.toString()));
        return properties;
    }

    /** Writes the properties in their order. */
    void write(String heading, Map<String, String> properties) throws IOException {
        StringBuilder text = new StringBuilder();
        text.append("# " + heading + " Bucketpool writes this file.\nformat=" + format + "\n" + line("pool", pool));
        for (Map.Entry<String, String> property : properties.entrySet()) {
            text.append(line(property.getKey(), property.getValue()));
        }
        byte[] bytes = (text + END + "\n").getBytes(UTF_8);
        if (bytes.length > largest) {
            throw new IOException("it would have more than " + largest + " bytes");
        }
        WholeFile.replace(path, bytes);
    }

    private static String take(Properties lines, String key) {
        return Objects.toString(lines.remove(key), "").strip();
    }

    /** {@link Properties} escapes a line as it reads one, but keeps no order, and puts the date first. */
    private static String line(String key, String value) throws IOException {
        Properties one = new Properties();
        one.setProperty(key, value);
        StringWriter escaped = new StringWriter();
        one.store(escaped, null);
        return escaped.toString().lines().reduce((comment, last) -> last).orElseThrow() + "\n";
    }

    private Optional<String> readText() throws IOException {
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

    private void checkFormat(String stated) throws IOException {
        if (!stated.matches("[1-9][0-9]{0,8}")) {
            throw new IOException("it does not state a format, so it is damaged or is some other file");
        } else if (Integer.parseInt(stated) > format) {
            throw new IOException("it has format " + stated + ", and this release reads only format " + format);
        }
    }
}
