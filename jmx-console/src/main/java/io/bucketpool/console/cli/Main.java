package io.bucketpool.console.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.bucketpool.console.remote.Failure;
import io.bucketpool.internal.text.SafeText;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.util.Map;
import java.util.logging.LogManager;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Runs one command, and turns whatever goes wrong into a line and an exit code. */
final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        if (System.getProperty("java.util.logging.config.file") == null) {
            // WildFly's client libraries announce their versions, and log what they also throw.
            LogManager.getLogManager().reset();
        }
        System.exit(run(System.getenv(), writer(FileDescriptor.out), writer(FileDescriptor.err), arguments));
    }

    static int run(Map<String, String> environment, PrintWriter out, PrintWriter err, String... arguments) {
        try (ChosenServers servers = new ChosenServers(new Passwords(environment))) {
            return Commands.parser(servers, out)
                    .setErr(err)
                    .setParameterExceptionHandler((mistake, typed) -> {
                        err.println(SafeText.message(explain(mistake)) + " (see --help)");
                        return CommandLine.ExitCode.USAGE;
                    })
                    .setExecutionExceptionHandler((thrown, command, parsed) -> {
                        Failure failure = Failure.of(thrown);
                        err.println(failure.getMessage());
                        return exitCode(failure.kind());
                    })
                    .execute(arguments);
        }
    }

    private static String explain(ParameterException mistake) {
        if (!(mistake instanceof UnmatchedArgumentException unmatched)) {
            return requireNonNullElse(mistake.getMessage(), "Wrong arguments");
        }
        // What follows an unknown option, or is left over, may be a password.
        String first = unmatched.getUnmatched().get(0).split("=", 2)[0];
        if (first.matches("-p.*|--(new-)?password")) {
            return "A password is never an argument: use a file, the environment or the prompt";
        } else if (first.startsWith("-")) {
            return "Unknown option " + first;
        } else if (mistake.getCommandLine().getParent() != null) {
            return "Too many arguments for " + mistake.getCommandLine().getCommandName();
        }
        return "Unknown command " + first
                + unmatched.getSuggestions().stream()
                        .findFirst()
                        .map(nearest -> "; the nearest is " + nearest)
                        .orElse("");
    }

    private static int exitCode(Failure.Kind kind) {
        return switch (kind) {
            case REFUSED -> 1;
            case UNREACHABLE -> 3;
            case DENIED -> 4;
            case NOT_FOUND -> 5;
        };
    }

    /** Unlike System.out, this reports a closed pipe, and keeps a pool's name whole in any locale. */
    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(new FileOutputStream(stream), true, UTF_8);
    }
}
