package io.bucketpool.spring;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import java.util.List;
import java.util.Map;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Gives its settings to the pool that Spring Boot has made, which so far knows only where to connect, and starts it. */
final class AutoConfiguredPool implements BeanPostProcessor {
    static final String HIKARI_CLASS = "com.zaxxer.hikari.HikariDataSource";

    /** Where Spring Boot 4 and Spring Boot 3 configure a data source. */
    private static final List<String> BOOT =
            List.of("org.springframework.boot.jdbc.autoconfigure.", "org.springframework.boot.autoconfigure.jdbc.");

    private final ConfigurableApplicationContext context;

    AutoConfiguredPool(ConfigurableApplicationContext context) {
        this.context = context;
    }

    static boolean isMadeByBoot(ConfigurableApplicationContext context, String name) {
        ConfigurableListableBeanFactory beans = context.getBeanFactory();
        return beans.containsBeanDefinition(name)
                && isOfSpringBoot(String.valueOf(beans.getBeanDefinition(name).getFactoryBeanName()));
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof BucketDataSource pool && isMadeByBoot(context, name)) {
            configure(pool, context.getEnvironment());
        }
        return bean;
    }

    private void configure(BucketDataSource pool, Environment environment) {
        Map<String, String> settings = PoolProperties.ofAutoConfigured(environment, isPresent(HIKARI_CLASS));
        settings.computeIfAbsent("poolName", key -> environment.getProperty("spring.datasource.name"));
        if (hasServiceConnection()) {
            settings.keySet().removeAll(List.of("url", "user", "password", "driverClass"));
        }
        new BeanWrapperImpl(pool).setPropertyValues(settings);
        requireOwnSecrets(new PropertySection(environment, "spring.flyway"), pool);
        requireOwnSecrets(new PropertySection(environment, "spring.liquibase"), pool);
        // Starting now lets a wrong setting stop the application.
        pool.pool();
    }

    /** For a tool with a user of its own, Spring Boot asks the pool for the rest, and the pool gives out no secret. */
    private static void requireOwnSecrets(PropertySection tool, BucketDataSource pool) {
        if (!tool.has("user")
                || tool.has("url")
                || !tool.get("enabled", Boolean.class).orElse(true)) {
            return;
        }
        if (tool.get("password", String.class).isEmpty()
                || String.valueOf(pool.getUrl()).contains(Secrets.MASK)) {
            throw new IllegalArgumentException(tool.path("user") + " needs " + tool.path("url") + " and "
                    + tool.path("password") + ", because Bucketpool does not give out its secrets");
        }
    }

    /** Such as a test's container, which comes before any property. */
    private boolean hasServiceConnection() {
        return BOOT.stream()
                .map(place -> place + "JdbcConnectionDetails")
                .filter(this::isPresent)
                .flatMap(name ->
                        context.getBeanProvider(ClassUtils.resolveClassName(name, context.getClassLoader())).stream())
                .anyMatch(details -> !isOfSpringBoot(details.getClass().getName()));
    }

    private boolean isPresent(String className) {
        return ClassUtils.isPresent(className, context.getClassLoader());
    }

    private static boolean isOfSpringBoot(String className) {
        return BOOT.stream().anyMatch(className::startsWith);
    }
}
