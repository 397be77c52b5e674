package io.bucketpool.internal.judging;

import io.bucketpool.NodeSnapshot.Finding;

/**
 * What the pool makes of one node's last answer.
 *
 * @param writes whether writes may be sent there now
 * @param lagMillis -1 if it is not known
 * @param reason a clause for operators, or an empty string
 */
public record Judgement(Finding finding, boolean writes, long lagMillis, String reason) {
    public static final Judgement NONE = of(Finding.UNKNOWN, "");

    static Judgement of(Finding finding, String reason) {
        return new Judgement(finding, false, -1, reason);
    }

    public Judgement because(String other) {
        return new Judgement(finding, writes, lagMillis, other);
    }
}
