/** Who the pool logs in as, how it keeps from locking that account, and how it keeps secrets out of what it shows. */
package io.bucketpool.jdbc.internal.credentials;
