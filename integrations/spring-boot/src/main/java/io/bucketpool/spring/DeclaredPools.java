package io.bucketpool.spring;

import static io.bucketpool.spring.PoolProperties.SPRING_BASE;

import io.bucketpool.jdbc.BucketDataSource;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.context.properties.ConfigurationPropertiesBean;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;

/**
 * Completes the pools that the application declares as beans. Spring binds only the properties for which a pool has a
 * setter, and says nothing of the rest.
 */
final class DeclaredPools implements BeanPostProcessor, ApplicationListener<ContextRefreshedEvent> {
    private static final Log LOG = LogFactory.getLog("io.bucketpool");

    private final ConfigurableApplicationContext context;

    /** Kept from before the binding until after it, by when another processor may have wrapped the bean. */
    private final Map<String, BucketDataSource> unbound = new ConcurrentHashMap<>();

    private final Queue<BucketDataSource> toStart = new ConcurrentLinkedQueue<>();
    private volatile boolean refreshed;

    /** Whether some pool has read the properties that are meant for Spring Boot's own. */
    private volatile boolean springBaseRead;

    private volatile boolean hikariMayBeRead;

    DeclaredPools(ConfigurableApplicationContext context) {
        this.context = context;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof BucketDataSource pool) {
            if (AutoConfiguredPool.isMadeByBoot(context, name)) {
                springBaseRead = true;
            } else {
                unbound.put(name, pool);
            }
        } else if (bean.getClass().getName().equals(AutoConfiguredPool.HIKARI_CLASS)) {
            hikariMayBeRead = true;
            LOG.warn(name + " is still a HikariCP pool, because the application makes it or asks for that type");
        }
        return bean;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        BucketDataSource pool = unbound.remove(name);
        if (pool != null) {
            ConfigurationPropertiesBean bound = ConfigurationPropertiesBean.get(context, pool, name);
            if (bound != null) {
                complete(pool, bound.getAnnotation().prefix());
            } else if (pool instanceof HikariStyleDataSource hikariStyle && hikariStyle.hasHikariSettings()) {
                hikariMayBeRead = true;
            }
            if (!refreshed) {
                toStart.add(pool);
            }
        }
        return bean;
    }

    /** Until now the application could still give settings. Starting the pools lets a wrong one stop it. */
    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        if (!event.getApplicationContext().equals(context)) {
            return;
        }
        refreshed = true;
        if (!toStart.isEmpty() && !springBaseRead) {
            reportUnreadProperties();
        }
        toStart.stream().filter(pool -> pool.getUrl() != null).forEach(BucketDataSource::pool);
        toStart.clear();
    }

    private void complete(BucketDataSource pool, String prefix) {
        if (pool instanceof HikariStyleDataSource hikariStyle) {
            hikariStyle.forgetHikariSettings();
        }
        new BeanWrapperImpl(pool).setPropertyValues(PoolProperties.boundTo(context.getEnvironment(), prefix));
        if (PoolProperties.baseOf(prefix).equals(SPRING_BASE)) {
            springBaseRead = true;
        }
    }

    /** A pool in HikariCP's style was built from {@code spring.datasource}, so the properties there were surely meant for it. */
    private void reportUnreadProperties() {
        PropertySection ours = new PropertySection(context.getEnvironment(), SPRING_BASE + PoolProperties.OURS);
        PropertySection hikari = new PropertySection(context.getEnvironment(), SPRING_BASE + PoolProperties.HIKARI);
        String reason = "the application makes its own pools, and has bound none to that prefix";
        String cure = "remove what is not wanted, or put @ConfigurationProperties(\"" + SPRING_BASE + "\") on the bean";
        if (toStart.stream().anyMatch(HikariStyleDataSource.class::isInstance)) {
            UnreadProperties.refuse(ours, ours.unread(), reason + "; " + cure);
            if (!hikariMayBeRead) {
                UnreadProperties.refuseOrWarn(hikari, reason, cure);
            }
        } else {
            UnreadProperties.warn(ours, reason);
            if (!hikariMayBeRead) {
                UnreadProperties.warn(hikari, reason);
            }
        }
    }
}
