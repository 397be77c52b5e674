package io.bucketpool.jdbc.internal.cluster;

import io.bucketpool.internal.spi.NodeReport;
import java.sql.SQLException;

/** Asks a server what it is, over one connection. It remembers what the server has refused, and does not ask that again. */
interface Inquiry {

    /** Throws if the server does not answer. The session must be under autocommit. */
    NodeReport ask() throws SQLException;
}
