/** A pool's figures, as one table that feeds its MBean, a server's metrics page and Micrometer. */
@NullMarked
package io.bucketpool.metrics.internal;

import org.jspecify.annotations.NullMarked;
