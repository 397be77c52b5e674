package io.bucketpool.spring;

import static io.bucketpool.spring.PoolProperties.SPRING_BASE;

import io.bucketpool.jdbc.BucketDataSource;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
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
    private final ConfigurableApplicationContext context;
    private final ApplicationPools pools;

    /** Kept from before the binding until after it, by when another processor may have wrapped the bean. */
    private final Map<String, BucketDataSource> unbound = new ConcurrentHashMap<>();

    private final Queue<BucketDataSource> declared = new ConcurrentLinkedQueue<>();
    private volatile boolean refreshed;

    /** Whether some pool has read the properties that are meant for Spring Boot's own. */
    private volatile boolean springBaseRead;

    private volatile boolean hikariMayBeRead;

    DeclaredPools(ConfigurableApplicationContext context, ApplicationPools pools) {
        this.context = context;
        this.pools = pools;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof BucketDataSource pool) {
            if (AutoConfiguredPool.isMadeByBoot(context, name)) {
                springBaseRead = true;
            } else {
                unbound.put(name, pool);
            }
        } else if (Wrappers.isHikari(bean)) {
            hikariMayBeRead = true;
        }
        return bean;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (AutoConfiguredPool.isBootsProperties(bean)) {
            makeOursTheUsualType(new BeanWrapperImpl(bean));
        }
        BucketDataSource pool = unbound.remove(name);
        if (pool != null) {
            ConfigurationPropertiesBean bound = ConfigurationPropertiesBean.get(context, pool, name);
            if (bound != null) {
                complete(pool, bound.getAnnotation().prefix());
            } else if (pool instanceof HikariStyleDataSource hikariStyle && hikariStyle.hasHikariSettings()) {
                hikariMayBeRead = true;
            }
            if (!refreshed) {
                declared.add(pool);
            }
        }
        return bean;
    }

    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        if (!event.getApplicationContext().equals(context)) {
            return;
        }
        refreshed = true;
        if (!declared.isEmpty() && !springBaseRead) {
            reportUnreadProperties();
        }
        declared.clear();
        pools.start();
    }

    /** For a second data source, unless the application has turned the starter's pool down for its first. */
    private void makeOursTheUsualType(BeanWrapperImpl properties) {
        String first = context.getEnvironment().getProperty(SPRING_BASE + ".type");
        if (HikariStyleDataSource.class.getName().equals(first) && properties.getPropertyValue("type") == null) {
            properties.setPropertyValue("type", HikariStyleDataSource.class);
        }
    }

    private void complete(BucketDataSource pool, String prefix) {
        if (pool instanceof HikariStyleDataSource hikariStyle) {
            hikariStyle.forgetHikariSettings();
        }
        PoolProperties.give(pool, PoolProperties.boundTo(context.getEnvironment(), prefix));
        if (PoolProperties.baseOf(prefix).equals(SPRING_BASE)) {
            springBaseRead = true;
        }
    }

    /** A pool in HikariCP's style takes the place of Spring Boot's, so the properties there were probably meant for it. */
    private void reportUnreadProperties() {
        PropertySection ours = new PropertySection(context.getEnvironment(), SPRING_BASE + PoolProperties.OURS);
        PropertySection hikari = new PropertySection(context.getEnvironment(), SPRING_BASE + PoolProperties.HIKARI);
        String reason = "the application makes its own pools, and has bound none to that prefix";
        String cure = "remove what is not wanted, or put @ConfigurationProperties(\"" + SPRING_BASE + "\") on the bean";
        if (declared.stream().anyMatch(HikariStyleDataSource.class::isInstance)) {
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
