/** What a pool keeps over a restart: its saved settings, and what it knows of its nodes. */
@NullMarked
package io.bucketpool.internal.tuning;

import org.jspecify.annotations.NullMarked;
