/**
 * The pool as a Jakarta Connectors resource adapter.
 *
 * <p>A server pools managed connections itself, so ours hold no connection, and lease one from the bucket pool only
 * while there is work. The server keeps enlistment and sharing; the pool keeps the connections. The public classes are
 * named in {@code ra.xml} and in servers' configuration. Applications see only {@code javax.sql.DataSource}.
 */
@NullMarked
package io.bucketpool.rar;

import org.jspecify.annotations.NullMarked;
