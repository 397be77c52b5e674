package io.bucketpool.rar.xa;

import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.jdbc.internal.JdbcPool;

/**
 * The session that prepared a branch and has since been lost.
 *
 * @param node the name of the pool's node that it was on
 * @param server what it had reached there, since a name can move and a server can restart
 * @param sessionId that node's id for it, or an empty string
 */
record PreparingSession(JdbcPool pool, String node, NodeReport server, String sessionId) {

    /** Session ids begin again at each start, so the id means nothing to another server or a later run. */
    boolean isOn(RecoveryScan.Visit visit) {
        return node.equals(visit.node())
                && server.isFromSameRunAs(visit.connection().link().reached());
    }
}
