package io.bucketpool.spring;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;

/**
 * Makes Bucketpool the default type of data source. Spring Boot then makes the bean exactly when it would have made
 * HikariCP's, so test slices, replaced test databases, exclusions and service connections all work as before.
 */
final class BucketpoolInitializer implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    @Override
    public void initialize(ConfigurableApplicationContext context) {
        refuseOld(SpringBootVersion.getVersion());
        context.getEnvironment()
                .getPropertySources()
                .addLast(new MapPropertySource(
                        "bucketpool", Map.of("spring.datasource.type", HikariStyleDataSource.class.getName())));
        context.getBeanFactory().addBeanPostProcessor(new AutoConfiguredPool(context));
        DeclaredPools declaredPools = new DeclaredPools(context);
        context.getBeanFactory().addBeanPostProcessor(declaredPools);
        context.addApplicationListener(declaredPools);
    }

    static void refuseOld(@Nullable String bootVersion) {
        if (bootVersion != null && bootVersion.matches("(?:[12]|3\\.[0-4])\\..*")) {
            throw new IllegalStateException("Spring Boot " + bootVersion
                    + " is refused: bucketpool-spring-boot-starter needs Spring Boot 3.5 or later");
        }
    }
}
