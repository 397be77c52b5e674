package io.bucketpool.spring;

import java.util.Map;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.ClassUtils;

/** Lets the same tests run on Spring Boot 3 and 4, which keep the same classes in different packages. */
final class Boot {
    static final boolean IS_FOUR = !SpringBootVersion.getVersion().startsWith("3.");

    private Boot() {}

    /** An application with the starter. */
    static ApplicationContextRunner application(String url) {
        return new ApplicationContextRunner()
                .withInitializer(new BucketpoolInitializer())
                .withConfiguration(AutoConfigurations.of(
                        BucketpoolAutoConfiguration.class, jdbcClass("DataSourceAutoConfiguration")))
                .withPropertyValues("spring.datasource.url=" + url);
    }

    @SuppressWarnings("unchecked")
    static Class<Object> jdbcClass(String name) {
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
