package io.bucketpool.rar.install;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A server's own command line, with the user's options for reaching the server. */
record Tool(Path program, String jvmOptionsVariable, List<String> options) {

    static Tool find(String homeVariable, String program, String jvmOptionsVariable, List<String> options) {
        Path path = Path.of(System.getenv().getOrDefault(homeVariable, "$" + homeVariable), program);
        if (!Files.isExecutable(path)) {
            throw new IllegalArgumentException("Set " + homeVariable + " to the server's folder: there is no " + path);
        }
        return new Tool(path, jvmOptionsVariable, options);
    }

    /** The tool reads and writes UTF-8, whatever the locale. */
    ProcessBuilder command(String... arguments) {
        List<String> words = new ArrayList<>(List.of(program.toString()));
        words.addAll(options);
        words.addAll(List.of(arguments));
        ProcessBuilder command = new ProcessBuilder(words);
        command.environment()
                .merge(jvmOptionsVariable, " -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8", String::concat);
        return command;
    }
}
