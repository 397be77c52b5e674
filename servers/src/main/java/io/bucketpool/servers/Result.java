package io.bucketpool.servers;

/** A program's exit code, and all that it printed. */
public record Result(int exitCode, String output) {

    /** Throws, with the output, unless the exit code is 0. */
    public Result requireSuccess() {
        if (exitCode != 0) {
            throw new IllegalStateException("A command failed with exit code " + exitCode + ":\n" + output);
        }
        return this;
    }
}
