package io.bucketpool.internal.tuning;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;

/** The file beside the tuning file in which a pool keeps what it knows of its nodes. CONTRIBUTING.md describes it. */
public record ClusterFile(Path path, String poolName) {
    private static final int FORMAT = 1;
    private static final int LARGEST = 1 << 20;
    private static final String END = "end=true";

    static ClusterFile beside(Path tuningFile, String poolName) {
        return new ClusterFile(tuningFile.resolveSibling(tuningFile.getFileName() + ".nodes"), poolName);
    }

    /** No file means no facts. */
    public Map<String, String> read() throws IOException {
        Optional<String> text = SmallFile.read(path, LARGEST);
        Map<String, String> facts = new TreeMap<>();
        if (text.isPresent()) {
            Properties lines = new Properties();
            lines.load(new StringReader(text.get()));
            SmallFile.checkFormat(String.valueOf(lines.remove("format")), FORMAT);
            if (!"true".equals(lines.remove("end"))) {
                throw new IOException("it is cut short: its last line is not " + END);
            } else if (!poolName.equals(lines.remove("pool"))) {
                throw new IOException("it was written by a pool of another name");
            }
            lines.forEach((key, value) -> facts.put(key.toString(), value.toString()));
        }
        return facts;
    }

    public void write(Map<String, String> facts) throws IOException {
        Properties all = new Properties();
        all.putAll(facts);
        all.setProperty("pool", poolName);
        StringWriter escaped = new StringWriter();
        all.store(escaped, null);
        List<String> lines = new ArrayList<>(
                List.of("# Which node is the true primary. Bucketpool writes this file.", "format=" + FORMAT));
        escaped.toString()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .sorted()
                .forEach(lines::add);
        lines.add(END);
        SmallFile.write(path, lines);
    }
}
