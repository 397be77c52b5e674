/**
 * The program behind {@code demo/run}. It works from the project's top folder, and knows the pool only
 * as an operator does: through the install script and the MBeans.
 */
@NullMarked
package io.bucketpool.demo;

import org.jspecify.annotations.NullMarked;
