package io.bucketpool.spring;

import io.bucketpool.jdbc.BucketDataSource;
import io.micrometer.core.instrument.binder.MeterBinder;
import javax.sql.DataSource;
import org.crac.Core;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** Shows each of the application's pools to the actuator, and empties them for a checkpoint. */
@AutoConfiguration
@ConditionalOnBean(ApplicationPools.class)
public final class BucketpoolAutoConfiguration {
    BucketpoolAutoConfiguration() {}

    @Bean
    DataSourcePoolMetadataProvider bucketpoolMetadataProvider() {
        return source -> Wrappers.current(source)
                .map(pool -> new PoolMetadata(source, pool))
                .orElse(null);
    }

    @Bean
    MeterBinder bucketpoolMetrics(ApplicationPools pools, ObjectProvider<DataSource> beans) {
        return registry -> {
            // No processor sees a bean that was registered ready-made.
            beans.stream(ObjectProvider.UNFILTERED, false)
                    .flatMap(bean -> Wrappers.all(bean).stream())
                    .filter(BucketDataSource.class::isInstance)
                    .forEach(pool -> pools.add((BucketDataSource) pool));
            pools.bindTo(registry);
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.crac.Resource")
    static class WithCheckpoints {
        @Bean
        @Lazy(false)
        Checkpoint bucketpoolCheckpoint(ApplicationPools pools, ConfigurableApplicationContext context) {
            Checkpoint checkpoint = new Checkpoint(pools, context);
            Core.getGlobalContext().register(checkpoint);
            return checkpoint;
        }
    }
}
