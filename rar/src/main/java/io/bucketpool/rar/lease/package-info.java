/**
 * What a managed connection holds while it has work: a lease, the handles on it, and one transaction. Start at {@link
 * io.bucketpool.rar.lease.LeaseScope}.
 */
@NullMarked
package io.bucketpool.rar.lease;

import org.jspecify.annotations.NullMarked;
