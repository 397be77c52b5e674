/** A pool's figures, as one table that feeds its MBean, a server's metrics page and Micrometer. */
package io.bucketpool.metrics.internal;
