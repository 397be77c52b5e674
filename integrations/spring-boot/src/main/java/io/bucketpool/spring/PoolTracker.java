package io.bucketpool.spring;

import io.bucketpool.jdbc.BucketDataSource;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.DestructionAwareBeanPostProcessor;

/**
 * Follows each pool from the making of the first bean that holds it to that bean's end. It comes before the processors
 * that wrap beans, so it does not depend on what their wrappers give away.
 */
@SuppressWarnings("ReferenceEquality") // A wrapper may claim to equal its target.
final class PoolTracker implements DestructionAwareBeanPostProcessor {
    private static final Log LOG = LogFactory.getLog("io.bucketpool");

    private record Held(String name, Object bean, DataSource pool) {}

    private final ConfigurableListableBeanFactory beans;
    private final ApplicationPools pools;
    private final List<Held> held = new ArrayList<>();

    PoolTracker(ConfigurableListableBeanFactory beans, ApplicationPools pools) {
        this.beans = beans;
        this.pools = pools;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        for (DataSource pool : Wrappers.all(bean)) {
            if (!hold(new Held(name, bean, pool))) {
                continue;
            }
            if (pool instanceof BucketDataSource ours) {
                pools.add(ours);
            } else {
                LOG.warn(name + (pool == bean ? " is still a HikariCP pool" : " still has a HikariCP pool behind it")
                        + ", because the application makes it or asks for that type");
            }
        }
        return bean;
    }

    @Override
    public boolean requiresDestruction(Object bean) {
        return bean instanceof DataSource;
    }

    /** Spring Cloud also calls this for a bean that it only binds again, but not with the bean's name. */
    @Override
    public void postProcessBeforeDestruction(Object bean, String name) {
        for (Held ended : release(bean, name)) {
            if (ended.pool() instanceof BucketDataSource ours) {
                pools.remove(ours);
            }
            // Spring closes only beans, and would leave this one to outlive a restart.
            if (ended.pool() != bean && ended.pool() instanceof HikariStyleDataSource inside) {
                inside.close();
            }
        }
    }

    private boolean hold(Held found) {
        boolean hasAnEnd = !(beans.containsBeanDefinition(found.name())
                && beans.getMergedBeanDefinition(found.name()).isPrototype());
        // The claim leaves a parent context's pool to that context.
        boolean isFree = !(found.pool() instanceof HikariStyleDataSource ours) || ours.claim();
        synchronized (held) {
            return hasAnEnd
                    && isFree
                    && held.stream().noneMatch(other -> other.pool() == found.pool())
                    && held.add(found);
        }
    }

    private List<Held> release(Object bean, String name) {
        synchronized (held) {
            List<Held> ended = held.stream()
                    .filter(one -> one.bean() == bean && one.name().equals(name))
                    .toList();
            ended.forEach(one -> held.removeIf(other -> other == one));
            return ended;
        }
    }
}
