package io.bucketpool.spring;

import io.bucketpool.BucketPool;
import io.bucketpool.internal.access.Hosting;
import io.bucketpool.jdbc.BucketDataSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.logging.LogFactory;
import org.crac.Context;
import org.crac.Resource;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ApplicationContextEvent;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.ContextRefreshedEvent;

/**
 * Closes every session while the application is stopped, since a checkpoint allows no open socket. It is a {@link Resource}
 * too, because {@code spring.context.checkpoint=onRefresh} stops no bean.
 */
final class Checkpoint implements SmartLifecycle, Resource, ApplicationListener<ApplicationContextEvent> {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

    private final ApplicationPools pools;
    private final ConfigurableApplicationContext context;

    /** Without those that an operator had suspended. */
    private final List<BucketPool<?>> toResume = new ArrayList<>();

    private volatile boolean running = true;
    private volatile boolean refreshed;

    Checkpoint(ApplicationPools pools, ConfigurableApplicationContext context) {
        this.pools = pools;
        this.context = context;
    }

    @Override
    public void stop() {
        // Beans may still need the database when they are destroyed, which also follows a start that has failed.
        if (refreshed && !context.isClosed()) {
            drainAll();
        }
    }

    private synchronized void drainAll() {
        if (!running) {
            return;
        }
        running = false;
        for (BucketDataSource source : pools.configured()) {
            try {
                drain(source);
            } catch (IllegalStateException closedByTheApplication) {
                // It has no session left.
            }
        }
    }

    @Override
    public synchronized void start() {
        for (BucketPool<?> pool : toResume) {
            try {
                Hosting.resume(pool);
            } catch (IllegalStateException closedMeanwhile) {
                // The others must still resume.
            }
        }
        toResume.clear();
        running = true;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** The last to stop and the first to start. */
    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }

    @Override
    public void beforeCheckpoint(Context<? extends Resource> unused) {
        drainAll();
    }

    @Override
    public void afterRestore(Context<? extends Resource> unused) {
        start();
    }

    @Override
    public void onApplicationEvent(ApplicationContextEvent event) {
        if (event.getApplicationContext().equals(context)) {
            if (event instanceof ContextRefreshedEvent) {
                refreshed = true;
            } else if (event instanceof ContextClosedEvent) {
                start();
            }
        }
    }

    private void drain(BucketDataSource source) {
        BucketPool<?> pool = source.pool();
        if (!pool.snapshot().suspended()) {
            toResume.add(pool);
        }
        if (!Hosting.drain(pool, LONGEST_WAIT)) {
            LogFactory.getLog("io.bucketpool")
                    .warn(source + " still has sessions, which will prevent a checkpoint; "
                            + pool.snapshot().inUse() + " are borrowed");
        }
    }
}
