/**
 * A pool of any kind of connection that grows and shrinks a bucket at a time.
 *
 * <p>Implement {@link io.bucketpool.Connector} and start a {@link io.bucketpool.BucketPool}. Nothing
 * here knows of JDBC, JMX or Jakarta.
 */
@NullMarked
package io.bucketpool;

import org.jspecify.annotations.NullMarked;
