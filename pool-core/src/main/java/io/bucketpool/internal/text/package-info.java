/**
 * Users' text on its way into messages, scripts and names. It needs only the JDK, since the console and the installer
 * share it.
 */
package io.bucketpool.internal.text;
