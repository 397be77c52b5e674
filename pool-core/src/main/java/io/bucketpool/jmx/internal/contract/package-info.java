/**
 * What the MBeans and their clients agree on: the names, the MXBean interfaces and the form of a sealed password. The console
 * bundles this package, so it needs only the JDK and the snapshots' records.
 */
package io.bucketpool.jmx.internal.contract;
