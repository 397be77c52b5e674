package io.bucketpool.console.cli;

import java.io.PrintWriter;
import java.io.Writer;
import java.util.List;
import java.util.Map;

/** Lets the manual's tests reach the console's parser, which is private to this package. */
public final class Parser {
    private Parser() {}

    /** Throws if the console would refuse these arguments. It runs nothing, and connects to nothing. */
    public static void parse(List<String> arguments) {
        try (ChosenServers servers = new ChosenServers(new Passwords(Map.of()))) {
            Commands.parser(servers, new PrintWriter(Writer.nullWriter())).parseArgs(arguments.toArray(String[]::new));
        }
    }
}
