package io.bucketpool.console.remote;

import java.util.List;

/**
 * The sessions that the pool has reset on return.
 *
 * @param causes the commonest first
 * @param problem why sessions that borrowers change are not reset, or empty
 */
public record Resets(long count, List<Cause> causes, String problem) {

    /** One of the pool's {@code SessionResetCauses}. */
    public record Cause(String sql, long count) {
        static Cause of(Items items) {
            return new Cause(items.text("sql"), items.number("count"));
        }

        /** In one line. */
        public String describe() {
            return Words.count(count, "time") + ": " + sql;
        }
    }

    /** What stands above a list of the causes. */
    public String heading() {
        return Words.count(count, "return") + " needed a reset of the session, mostly for:";
    }
}
