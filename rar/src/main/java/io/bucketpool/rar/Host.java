package io.bucketpool.rar;

import io.bucketpool.rar.lease.CallerTransaction;
import io.bucketpool.rar.server.ServerQuirks;

/** The server, as a started adapter knows it. */
record Host(CallerTransaction caller, ServerQuirks quirks) {}
