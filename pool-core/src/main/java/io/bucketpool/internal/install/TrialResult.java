package io.bucketpool.internal.install;

import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What became of a trial pool. A server passes on only the message of a pool that fails to start, so the adapter {@linkplain
 * #write writes} this as one line, and the scripts {@linkplain #read read} it out of the server's answer.
 *
 * @param inDoubt how many XA branches the database holds in doubt
 * @param changes what operators have changed in the running pool that it stood beside
 * @param reason why it failed, or empty. It is for people, and nothing is decided by its words
 */
public record TrialResult(int inDoubt, List<String> changes, String reason) {
    public static final TrialResult PASSED = new TrialResult(0, List.of(), "");

    private static final String START = "Preflight of %s failed: ";
    private static final String FIELDS = "(inDoubt=%s, changed=<%s>) %s";

    /** Payara adds words of its own to the line. */
    private static final String FIELDS_PATTERN =
            "\\(inDoubt=([0-9]{1,9}), changed=<([^>]*)>\\) ?(.*?)(?: ?Please check|\\R|$)";

    public static TrialResult failed(String reason) {
        return new TrialResult(0, List.of(), reason);
    }

    /** For a trial that has connected. */
    public static TrialResult of(int inDoubt, List<String> changes) {
        return new TrialResult(inDoubt, changes, inDoubt == 0 ? "" : inWords(inDoubt));
    }

    /**
     * Reads what the server said of a trial that did not start.
     *
     * @param scrub takes the secrets out of what is to be shown
     * @throws IOException if the adapter writes another format, which may tell of branches in doubt
     */
    public static TrialResult read(String trialName, String answer, UnaryOperator<String> scrub) throws IOException {
        String start = START.formatted(trialName);
        Matcher line = Pattern.compile(Pattern.quote(start) + FIELDS_PATTERN).matcher(answer);
        if (line.find()) {
            return new TrialResult(
                    Integer.parseInt(line.group(1)),
                    line.group(2).isEmpty() ? List.of() : List.of(line.group(2).split(", ", -1)),
                    scrub.apply(line.group(3)));
        }
        if (answer.contains(start)) {
            throw new IOException("Nothing was changed, because the server's Bucketpool adapter is from another release"
                    + " than this script. Upgrade the older one, and try again.");
        }
        return failed(
                "the server's log says why. If its Bucketpool adapter is older than this script, upgrade that first.\n"
                        + scrub.apply(answer));
    }

    public String write(String trialName) {
        return START.formatted(trialName) + FIELDS.formatted(inDoubt, String.join(", ", changes), reason);
    }

    public boolean passed() {
        return inDoubt == 0 && reason.isEmpty();
    }

    public void requirePassed() throws IOException {
        requireNoneInDoubt();
        if (!passed()) {
            throw new IOException("The original is untouched, because a trial of the new pool failed: " + reason);
        }
    }

    public void requireNoneInDoubt() throws IOException {
        if (inDoubt > 0) {
            throw new IOException(
                    "Nothing was changed. " + inWords(inDoubt) + ". Let recovery finish them, and try again.");
        }
    }

    private static String inWords(int inDoubt) {
        return "XA branches in doubt in the database: " + inDoubt;
    }
}
