package io.bucketpool.internal.tuning;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** The file beside the tuning file in which a pool keeps what it knows of its nodes. CONTRIBUTING.md describes it. */
public record ClusterFile(Path path, String poolName) {
    private static final int FORMAT = 1;
    private static final int LARGEST = 1 << 20;

    static ClusterFile beside(Path tuningFile, String poolName) {
        return new ClusterFile(tuningFile.resolveSibling(tuningFile.getFileName() + ".nodes"), poolName);
    }

    /** No file means no facts. */
    public Map<String, String> read() throws IOException {
        return file().read();
    }

    public void write(Map<String, String> facts) throws IOException {
        file().write("Which node is the true primary.", new TreeMap<>(facts));
    }

    private PropertiesFile file() {
        return new PropertiesFile(path, FORMAT, poolName, LARGEST);
    }
}
