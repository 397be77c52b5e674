package io.bucketpool.spring;

import io.bucketpool.jdbc.BucketDataSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.DestructionAwareBeanPostProcessor;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;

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

    /** The pools inside wrappers that have ended. A refresh makes such a bean again, perhaps round the same pools. */
    private final List<Held> leftOver = new ArrayList<>();

    PoolTracker(ConfigurableListableBeanFactory beans, ApplicationPools pools) {
        this.beans = beans;
        this.pools = pools;
        if (beans instanceof DefaultSingletonBeanRegistry singletons) {
            // The first to be registered is the last to be destroyed.
            singletons.registerDisposableBean(
                    PoolTracker.class.getName(),
                    () -> take(leftOver, any -> true).forEach(this::end));
        }
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        List<DataSource> found = Wrappers.all(bean);
        for (Held left : take(leftOver, one -> one.name().equals(name))) {
            if (found.stream().anyMatch(pool -> pool == left.pool())) {
                add(held, new Held(name, bean, left.pool()));
            } else {
                end(left);
            }
        }
        for (DataSource pool : found) {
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
        for (Held ended : take(held, one -> one.bean() == bean && one.name().equals(name))) {
            if (ended.pool() == bean) {
                end(ended);
            } else {
                add(leftOver, ended);
            }
        }
    }

    private void end(Held ended) {
        if (ended.pool() instanceof BucketDataSource ours) {
            pools.remove(ours);
        }
        // Spring closes only beans, and would leave this one to outlive a restart.
        if (ended.pool() != ended.bean() && ended.pool() instanceof HikariStyleDataSource inside) {
            inside.close();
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

    private void add(List<Held> list, Held one) {
        synchronized (held) {
            list.add(one);
        }
    }

    private List<Held> take(List<Held> list, Predicate<Held> wanted) {
        synchronized (held) {
            List<Held> taken = list.stream().filter(wanted).toList();
            list.removeIf(wanted);
            return taken;
        }
    }
}
