package io.bucketpool.installer.pool;

import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What became of a {@link TrialRunner}, read from the server's answer.
 *
 * @param reason why it failed, or empty
 * @param changes what operators have changed in the running pool that it stood beside
 */
public record TrialResult(String reason, List<String> changes) {
    public static final TrialResult PASSED = new TrialResult("", List.of());

    public static String newTrialName() {
        return "trial-" + UUID.randomUUID();
    }

    /** @param answer what the server said, which has the adapter's own words if the trial of that name got so far */
    public static TrialResult failed(String trialName, String answer) {
        Matcher ours = Pattern.compile("Preflight of " + Pattern.quote(trialName)
                        + " failed: (?:changed while running <([^>]*)> ?)?(.*?)(?: ?Please check|\\R|$)")
                .matcher(answer);
        if (!ours.find()) {
            return new TrialResult(
                    "the server's log says why. If its Bucketpool adapter is older than this script, upgrade that first.\n"
                            + answer,
                    List.of());
        }
        return new TrialResult(
                ours.group(2),
                ours.group(1) == null ? List.of() : List.of(ours.group(1).split(", ", -1)));
    }

    public boolean passed() {
        return reason.isEmpty();
    }

    public void requirePassed() throws IOException {
        requireNoneInDoubt();
        if (!passed()) {
            throw new IOException("The original is untouched, because a trial of the new pool failed: " + reason);
        }
    }

    public void requireNoneInDoubt() throws IOException {
        if (reason.contains("branches in doubt")) {
            throw new IOException("Nothing was changed. " + reason + ". Let recovery finish them, and try again.");
        }
    }
}
