/** Finds and loads a driver or an XA data source, and checks the names of its properties. */
package io.bucketpool.jdbc.internal.driver;
