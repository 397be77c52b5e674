package io.bucketpool.rar.install;

import java.io.IOException;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What became of a trial pool that had to connect and look for branches in doubt, read from the server's answer. */
record Verdict(boolean passed, String reason) {
    static final Verdict PASSED = new Verdict(true, "");

    static String newTrialName() {
        return "trial-" + UUID.randomUUID();
    }

    /** @param answer what the server said, which has the adapter's own words if the trial of that name got so far */
    static Verdict failed(String trialName, String answer) {
        Matcher ours = Pattern.compile(
                        "Preflight of " + Pattern.quote(trialName) + " failed: (.*?)(?: Please check|\\R|$)")
                .matcher(answer);
        return new Verdict(
                false,
                ours.find()
                        ? ours.group(1)
                        : "the server's log says why. If its Bucketpool adapter is older than this script, upgrade that first.\n"
                                + answer);
    }

    void requirePassed() throws IOException {
        requireNoneInDoubt();
        if (!passed) {
            throw new IOException("The original is untouched, because a trial of the new pool failed: " + reason);
        }
    }

    /** Enough for going back, which must also work while the pool cannot connect. */
    void requireNoneInDoubt() throws IOException {
        if (reason.contains("branches in doubt")) {
            throw new IOException("Nothing was changed. " + reason + ". Let recovery finish them, and try again.");
        }
    }
}
