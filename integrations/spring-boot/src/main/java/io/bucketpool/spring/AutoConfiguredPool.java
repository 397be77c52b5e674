package io.bucketpool.spring;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.jdbc.internal.connect.NodeList;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Gives its settings to the pool that Spring Boot has made, which so far knows only where to connect, and starts it. */
final class AutoConfiguredPool implements BeanPostProcessor {
    /** Where Spring Boot 4 and Spring Boot 3 configure a data source. */
    private static final List<String> BOOT =
            List.of("org.springframework.boot.jdbc.autoconfigure.", "org.springframework.boot.autoconfigure.jdbc.");

    private final ConfigurableApplicationContext context;

    AutoConfiguredPool(ConfigurableApplicationContext context) {
        this.context = context;
    }

    static boolean isMadeByBoot(ConfigurableApplicationContext context, String name) {
        ConfigurableListableBeanFactory beans = context.getBeanFactory();
        // Ahead-of-time processing keeps the method, but not always the name of its bean.
        return beans.containsBeanDefinition(name)
                && beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition definition
                && definition.getResolvedFactoryMethod() != null
                && isOfSpringBoot(definition
                        .getResolvedFactoryMethod()
                        .getDeclaringClass()
                        .getName());
    }

    static boolean isBootsProperties(Object bean) {
        for (Class<?> type = bean.getClass(); type != null; type = type.getSuperclass()) {
            if (isOfSpringBoot(type.getName()) && type.getSimpleName().equals("DataSourceProperties")) {
                return true;
            }
        }
        return false;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof BucketDataSource pool && isMadeByBoot(context, name)) {
            if (context.getBeanFactory() instanceof DefaultSingletonBeanRegistry singletons
                    && context.getBeanFactory().getMergedBeanDefinition(name).isSingleton()) {
                // For when a later processor fails. Otherwise Spring's own takes this one's place.
                singletons.registerDisposableBean(name, pool::close);
            }
            configure(pool, context.getEnvironment());
        }
        return bean;
    }

    private void configure(BucketDataSource pool, Environment environment) {
        Map<String, String> settings = PoolProperties.ofAutoConfigured(environment, isPresent(Wrappers.HIKARI_CLASS));
        settings.computeIfAbsent("poolName", key -> environment.getProperty("spring.datasource.name"));
        if (hasServiceConnection()) {
            settings.keySet().removeAll(List.of("url", "user", "password", "driverClass"));
        }
        PoolProperties.give(pool, settings);
        requireOwnLogin(new PropertySection(environment, "spring.flyway"), pool, settings);
        requireOwnLogin(new PropertySection(environment, "spring.liquibase"), pool, settings);
        // Starting now lets a wrong setting stop the application.
        pool.pool();
    }

    /** For a tool with a user of its own, Spring Boot asks the pool for the rest, which not every pool can give. */
    private static void requireOwnLogin(PropertySection tool, BucketDataSource pool, Map<String, String> settings) {
        if (!tool.has("user")
                || tool.has("url")
                || !tool.get("enabled", Boolean.class).orElse(true)) {
            return;
        }
        String url = String.valueOf(pool.getUrl());
        if (url.contains(NodeList.PLACEHOLDER) || url.contains(Secrets.MASK)) {
            throw new IllegalArgumentException(tool.path("user") + " needs " + tool.path("url")
                    + ", because the pool's URL stands for several nodes or hides a secret");
        }
        if (tool.get("password", String.class).isEmpty()
                && Stream.of("passwordFile", "passwordSupplier")
                        .anyMatch(name -> !settings.getOrDefault(name, "").isBlank())) {
            throw new IllegalArgumentException(tool.path("user") + " needs " + tool.path("password")
                    + ", because the pool reads its own password only when it connects");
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
