package io.bucketpool.spring;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.ClassUtils;

/**
 * Makes Bucketpool the default type of data source. Spring Boot then makes the bean exactly when it would have made
 * HikariCP's, so test slices, replaced test databases, exclusions and service connections all work as before.
 */
final class BucketpoolInitializer implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    private static final String CLOUD_REFRESH = "org.springframework.cloud.context.scope.refresh.RefreshScope";

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        refuseOld(SpringBootVersion.getVersion());
        context.getEnvironment()
                .getPropertySources()
                .addLast(new MapPropertySource(
                        "bucketpool", Map.of("spring.datasource.type", HikariStyleDataSource.class.getName())));
        if (ClassUtils.isPresent(CLOUD_REFRESH, context.getClassLoader())) {
            CloudRefresh.treatAsHikari(context.getEnvironment());
        }
        ConfigurableListableBeanFactory beans = context.getBeanFactory();
        ApplicationPools pools = new ApplicationPools();
        DeclaredPools declaredPools = new DeclaredPools(context, pools);
        beans.registerSingleton(ApplicationPools.class.getName(), pools);
        beans.addBeanPostProcessor(new AutoConfiguredPool(context));
        beans.addBeanPostProcessor(declaredPools);
        beans.addBeanPostProcessor(new PoolTracker(beans, pools));
        context.addApplicationListener(declaredPools);
    }

    static void refuseOld(@Nullable String bootVersion) {
        if (bootVersion != null && bootVersion.matches("(?:[12]|3\\.[0-4])\\..*")) {
            throw new IllegalStateException("Spring Boot " + bootVersion
                    + " is refused: bucketpool-spring-boot-starter needs Spring Boot 3.5 or later");
        }
    }
}
