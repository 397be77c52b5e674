/**
 * The Buckets tab. {@calls io.bucketpool.console.tab.BackgroundCalls} makes every JMX call, on threads of its own; everything else
 * here runs on the Swing thread.
 */
@NullMarked
package io.bucketpool.console.tab;

import org.jspecify.annotations.NullMarked;
