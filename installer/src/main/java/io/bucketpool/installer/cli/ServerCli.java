package io.bucketpool.installer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A server's own command line, with the user's options for reaching the server. */
public record ServerCli(Path program, String jvmOptionsVariable, List<String> options) {

    public static ServerCli find(String homeVariable, String program, String jvmOptionsVariable, List<String> options) {
        Path path = Path.of(System.getenv().getOrDefault(homeVariable, "$" + homeVariable), program);
        if (!Files.isExecutable(path)) {
            throw new IllegalArgumentException("Set " + homeVariable + " to the server's folder: there is no " + path);
        }
        return new ServerCli(path, jvmOptionsVariable, options);
    }

    /** Runs the tool to its end, and returns all that it printed. It cannot prompt. If it fails, that is the message. */
    public String capture(String... arguments) throws IOException, InterruptedException {
        Process process = command(arguments).redirectErrorStream(true).start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException(output.strip());
        }
        return output;
    }

    /** The tool reads and writes UTF-8, whatever the locale. */
    public ProcessBuilder command(String... arguments) {
        List<String> words = new ArrayList<>(List.of(program.toString()));
        words.addAll(options);
        words.addAll(List.of(arguments));
        ProcessBuilder command = new ProcessBuilder(words);
        command.environment()
                .merge(jvmOptionsVariable, " -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8", String::concat);
        return command;
    }
}
