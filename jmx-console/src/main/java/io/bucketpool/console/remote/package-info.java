/**
 * Pools as a JMX client reaches them: through proxies of their MXBean interfaces, which give the core's own records. Nothing in
 * this jar is Java API.
 */
@NullMarked
package io.bucketpool.console.remote;

import org.jspecify.annotations.NullMarked;
