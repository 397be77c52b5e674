/** What the engine and the JDBC connector tell each other beyond the public {@code Connector}. */
package io.bucketpool.internal.spi;
