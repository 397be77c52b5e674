/** What a pool keeps over a restart: its saved settings, and what it knows of its nodes. */
package io.bucketpool.internal.tuning;
