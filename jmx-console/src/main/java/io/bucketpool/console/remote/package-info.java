/**
 * Pools as a JMX client sees them, in the words that the command line and the tab share. It knows the MBeans' names and
 * open types, and none of the pool's classes. Nothing in this jar is Java API.
 */
@NullMarked
package io.bucketpool.console.remote;

import org.jspecify.annotations.NullMarked;
