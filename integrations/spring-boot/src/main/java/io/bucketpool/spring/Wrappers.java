package io.bucketpool.spring;

import io.bucketpool.jdbc.BucketDataSource;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.util.ClassUtils;

/** Finds the pools behind proxies, decorators and routing data sources. */
final class Wrappers {
    static final String HIKARI_CLASS = "com.zaxxer.hikari.HikariDataSource";

    private static final @Nullable Class<?> HIKARI =
            ClassUtils.isPresent(HIKARI_CLASS, null) ? ClassUtils.resolveClassName(HIKARI_CLASS, null) : null;

    /** The field of {@code LazyConnectionDataSourceProxy} for a replica, which has no getter. */
    private static final String READ_ONLY = "readOnlyDataSource";

    private Wrappers() {}

    static boolean isHikari(Object bean) {
        return HIKARI != null && HIKARI.isInstance(bean);
    }

    /** The one that would serve this thread. Spring Boot asks a wrapper only for interfaces. */
    static Optional<BucketDataSource> current(DataSource source) {
        return Optional.ofNullable(DataSourceUnwrapper.unwrap(source, BucketDataSource.class))
                .or(() -> unwrap(source, BucketDataSource.class));
    }

    /** Ours and HikariCP's, with no proxy round them. A scoped proxy has none, since its target is a bean of its own. */
    static List<DataSource> all(@Nullable Object bean) {
        if (!(bean instanceof DataSource source)) {
            return List.of();
        } else if (AopUtils.isAopProxy(source)) {
            return all(AopProxyUtils.getSingletonTarget(source));
        } else if (source instanceof BucketDataSource || isHikari(source)) {
            return List.of(source);
        }
        return targets(source).stream().flatMap(target -> all(target).stream()).toList();
    }

    private static List<@Nullable Object> targets(DataSource source) {
        List<@Nullable Object> targets = new ArrayList<>();
        if (source instanceof AbstractRoutingDataSource routing) {
            try {
                targets.add(routing.getResolvedDefaultDataSource());
                targets.addAll(routing.getResolvedDataSources().values());
            } catch (IllegalStateException notInitialized) {
                // It chooses its targets in a way of its own.
            }
        } else if (source instanceof DelegatingDataSource delegating) {
            targets.add(delegating.getTargetDataSource());
            DirectFieldAccessor fields = new DirectFieldAccessor(source);
            targets.add(fields.isReadableProperty(READ_ONLY) ? fields.getPropertyValue(READ_ONLY) : null);
        } else {
            Wrappers.<Object>unwrap(source, AbstractRoutingDataSource.class)
                    .or(() -> unwrap(source, BucketDataSource.class))
                    .or(() -> HIKARI == null ? Optional.empty() : unwrap(source, HIKARI))
                    .ifPresent(targets::add);
        }
        return targets;
    }

    private static <T> Optional<T> unwrap(DataSource source, Class<? extends T> type) {
        try {
            return source.isWrapperFor(type) ? Optional.ofNullable(type.cast(source.unwrap(type))) : Optional.empty();
        } catch (SQLException | RuntimeException doesNotSay) {
            return Optional.empty();
        }
    }
}
