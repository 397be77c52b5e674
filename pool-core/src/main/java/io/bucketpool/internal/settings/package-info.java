/**
 * The live settings as the engine reads them.
 */
@NullMarked
package io.bucketpool.internal.settings;

import org.jspecify.annotations.NullMarked;
