/**
 * All that the adapter knows of the internals of WildFly and Payara, behind {@link
 * io.bucketpool.rar.server.ServerQuirks}. It reaches them by reflection, so that one RAR serves both.
 */
@NullMarked
package io.bucketpool.rar.server;

import org.jspecify.annotations.NullMarked;
