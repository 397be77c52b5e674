package io.bucketpool.spring;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.util.ClassUtils;

/** Lets the same tests run on Spring Boot 3 and 4, which keep the same classes in different packages. */
public final class Boot {
    static final boolean IS_FOUR = !SpringBootVersion.getVersion().startsWith("3.");

    private Boot() {}

    /** An application with the starter. */
    static ApplicationContextRunner application(String url) {
        return onHikari(url)
                .withInitializer(new BucketpoolInitializer())
                .withConfiguration(AutoConfigurations.of(BucketpoolAutoConfiguration.class));
    }

    /** The same application without it. */
    static ApplicationContextRunner onHikari(String url) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(jdbcClass("DataSourceAutoConfiguration")))
                .withPropertyValues("spring.datasource.url=" + url);
    }

    public static Object newProperties() {
        return BeanUtils.instantiateClass(jdbcClass("DataSourceProperties"));
    }

    public static DataSourceBuilder<?> builder(Object properties) {
        return ReflectionTestUtils.invokeMethod(properties, "initializeDataSourceBuilder");
    }

    /** {@code properties.initializeDataSourceBuilder()}, for the {@code DataSourceProperties} of a prefix. */
    static DataSourceBuilder<?> builder(Environment environment, String prefix) {
        Object properties = newProperties();
        Binder.get(environment).bind(prefix, Bindable.ofInstance(properties));
        return builder(properties);
    }

    public static String ask(DataSource source, String sql) {
        return new JdbcTemplate(source).queryForObject(sql, String.class);
    }

    /** A registry that is bound as the actuator would bind it. */
    static MeterRegistry registry(ApplicationContext context) {
        MeterRegistry registry = new SimpleMeterRegistry();
        context.getBean("bucketpoolMetrics", MeterBinder.class).bindTo(registry);
        return registry;
    }

    /** By the pools' names. */
    public static Map<String, Integer> maxima(MeterRegistry registry) {
        return registry.find("db.client.connection.max").gauges().stream()
                .collect(Collectors.toMap(
                        gauge -> gauge.getId().getTag("db.client.connection.pool.name"), gauge -> (int) gauge.value()));
    }

    static DataSourcePoolMetadata metadata(ApplicationContext context) {
        return context.getBean("bucketpoolMetadataProvider", DataSourcePoolMetadataProvider.class)
                .getDataSourcePoolMetadata(context.getBean(DataSource.class));
    }

    static ApplicationContextInitializer<ConfigurableApplicationContext> yaml(String text) throws IOException {
        PropertySource<?> source = new YamlPropertySourceLoader()
                .load("yaml", new ByteArrayResource(text.getBytes(StandardCharsets.UTF_8)))
                .get(0);
        return context -> context.getEnvironment().getPropertySources().addFirst(source);
    }

    @SuppressWarnings("unchecked")
    public static Class<Object> jdbcClass(String name) {
        String place = IS_FOUR
                ? "org.springframework.boot.jdbc.autoconfigure."
                : "org.springframework.boot.autoconfigure.jdbc.";
        return (Class<Object>) ClassUtils.resolveClassName(place + name, null);
    }

    /** Environment variables, which come before the other properties. */
    static ApplicationContextInitializer<ConfigurableApplicationContext> variables(Map<String, Object> variables) {
        return context -> context.getEnvironment()
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables));
    }
}
