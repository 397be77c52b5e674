package io.bucketpool.internal.judging;

import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.internal.spi.Health;
import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.NodeReport;

/**
 * A node as the {@link Judge} sees it.
 *
 * @param report its last answer, which has no role until it has given one
 * @param askedAt when the question for that was put
 * @param steady none of its recent answers was late
 * @param busy its answer is late, but it shows signs of life, as behind a full proxy
 */
public record NodeView(
        String name,
        Health health,
        NodeReport report,
        long askedAt,
        long answeredAt,
        boolean serving,
        boolean steady,
        boolean busy) {

    public boolean isWell() {
        return health == Health.WELL;
    }

    public Role role() {
        return report.role();
    }

    History history() {
        return report.history();
    }
}
