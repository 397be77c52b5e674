/**
 * The part of adoption that is the same in any server: the pool that would equal a datasource, and the checks for undoing.
 */
@NullMarked
package io.bucketpool.installer.adoption;

import org.jspecify.annotations.NullMarked;
