/** The sample application. It uses a {@code DataSource} from JNDI, and nothing of Bucketpool's. */
@NullMarked
package io.bucketpool.demo.app;

import org.jspecify.annotations.NullMarked;
