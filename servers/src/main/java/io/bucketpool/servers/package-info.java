/** Runs a stock WildFly or Payara on loopback, for the tests and the demo. None of this is released. */
@NullMarked
package io.bucketpool.servers;

import org.jspecify.annotations.NullMarked;
