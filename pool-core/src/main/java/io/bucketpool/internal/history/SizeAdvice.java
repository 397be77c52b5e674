package io.bucketpool.internal.history;

import java.util.List;
import java.util.stream.Stream;

/**
 * What size a pool needed, by its history. Nothing ever applies it but an operator.
 *
 * @param needed the maximum that would have served all that more connections could have; 0 if that is not known
 * @param findings whole sentences with the evidence, the verdict first
 * @param command the {@code console set} line that follows from them, or empty
 */
public record SizeAdvice(Verdict verdict, int needed, List<String> findings, String command) {

    /** On the maximum that is in force. */
    public enum Verdict {
        TOO_LITTLE_HISTORY,
        FITS,
        TOO_FEW,
        TOO_MANY,
        /** The pool was full only while connections were held longer than usual. */
        SLOW
    }

    /** The findings, and then any command. */
    public List<String> lines() {
        return Stream.concat(findings.stream(), Stream.of(command).filter(line -> !line.isEmpty()))
                .toList();
    }
}
