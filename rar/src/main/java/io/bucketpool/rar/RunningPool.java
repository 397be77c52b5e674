package io.bucketpool.rar;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.rar.xa.Recovery;

/** What a {@link DefinedPool} has between its start and its close. */
record RunningPool(JdbcPool pool, Recovery recovery, Host host) {}
