/**
 * Installs, removes and adopts in WildFly, through scripts for {@code jboss-cli}.
 */
@NullMarked
package io.bucketpool.installer.wildfly;

import org.jspecify.annotations.NullMarked;
