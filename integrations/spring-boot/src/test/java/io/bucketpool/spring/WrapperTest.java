package io.bucketpool.spring;

import static io.bucketpool.spring.Boot.ask;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.gavlyukovskiy.boot.jdbc.decorator.DataSourceDecoratorAutoConfiguration;
import com.zaxxer.hikari.HikariDataSource;
import io.bucketpool.Setting;
import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.jmx.internal.contract.MBeanNames;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Tracer;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.instrumentation.jdbc.datasource.JdbcTelemetry;
import java.sql.Connection;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.sql.DataSource;
import net.ttddyy.observation.boot.autoconfigure.DataSourceObservationAutoConfiguration;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Pools behind proxies, decorators and routing data sources. */
@ExtendWith(OutputCaptureExtension.class)
class WrapperTest {
    private final ApplicationContextRunner application = Boot.application("jdbc:h2:mem:wrapped")
            .withPropertyValues(
                    "spring.datasource.hikari.pool-name=wrapped",
                    "spring.datasource.hikari.maximum-pool-size=3",
                    "app.replica.jdbc-url=jdbc:h2:mem:replica",
                    "app.replica.pool-name=replica",
                    "app.replica.maximum-pool-size=5");

    @Aspect
    static class Counter {
        final AtomicInteger borrows = new AtomicInteger();

        @Before("execution(* javax.sql.DataSource.getConnection(..))")
        void count() {
            borrows.incrementAndGet();
        }
    }

    static class Router extends AbstractRoutingDataSource {
        String route = "primary";

        Router(DataSource primary, DataSource replica) {
            setTargetDataSources(Map.of("primary", primary, "replica", replica));
            afterPropertiesSet();
        }

        @Override
        protected Object determineCurrentLookupKey() {
            return route;
        }
    }

    static class RoutedBeans {
        @Bean
        @ConfigurationProperties("spring.datasource.hikari")
        DataSource primary(Environment environment) {
            return Boot.builder(environment, "spring.datasource").build();
        }

        @Bean
        @ConfigurationProperties("app.replica")
        DataSource replica(Environment environment) {
            return Boot.builder(environment, "spring.datasource").build();
        }

        @Bean
        @Primary
        DataSource front(Map<String, DataSource> pools) {
            return new LazyConnectionDataSourceProxy(new Router(pools.get("primary"), pools.get("replica")));
        }
    }

    static class RoutedInside {
        @Bean
        DataSource front(Environment environment) {
            return traced(new LazyConnectionDataSourceProxy(
                    new Router(pool(environment, "spring.datasource.hikari"), pool(environment, "app.replica"))));
        }
    }

    static class HikariInside {
        @Bean
        DataSource front(Environment environment) {
            LazyConnectionDataSourceProxy front = new LazyConnectionDataSourceProxy(pool(environment, "app.replica"));
            front.setReadOnlyDataSource(traced(new HikariDataSource()));
            return front;
        }
    }

    static Stream<Named<UnaryOperator<ApplicationContextRunner>>> wrappers() {
        UnaryOperator<ApplicationContextRunner> p6spy =
                runner -> runner.withConfiguration(AutoConfigurations.of(DataSourceDecoratorAutoConfiguration.class));
        UnaryOperator<ApplicationContextRunner> micrometer =
                runner -> runner.withBean(ObservationRegistry.class, ObservationRegistry::create)
                        .withBean(Tracer.class, () -> Tracer.NOOP)
                        .withConfiguration(AutoConfigurations.of(DataSourceObservationAutoConfiguration.class));
        return Stream.of(
                Named.of("the p6spy starter", p6spy),
                Named.of("datasource-micrometer", micrometer),
                Named.of("OpenTelemetry", runner -> wrapped(runner, WrapperTest::traced)),
                Named.of("a lazy proxy", runner -> wrapped(runner, LazyConnectionDataSourceProxy::new)),
                Named.of(
                        "a proxy of the interfaces",
                        runner -> wrapped(runner, source -> (DataSource) new ProxyFactory(source).getProxy())),
                Named.of("two at once", runner -> wrapped(p6spy.apply(runner), WrapperTest::traced)));
    }

    @ParameterizedTest
    @MethodSource("wrappers")
    void metersAndMBeansStillFindThePool(UnaryOperator<ApplicationContextRunner> wrap) {
        wrap.apply(application).run(context -> {
            DataSource bean = context.getBean(DataSource.class);
            MeterRegistry registry = Boot.registry(context);

            assertThat(bean).isNotInstanceOf(BucketDataSource.class);
            assertThat(Boot.maxima(registry)).isEqualTo(Map.of("wrapped", 3));
            assertThat(MBeanNames.isTaken("wrapped")).isTrue();
            try (Connection held = bean.getConnection()) {
                assertThat(held.isValid(30)).isTrue();
                assertThat(Boot.metadata(context).getActive()).isOne();
            }
            context.close();
            assertThat(registry.getMeters()).isEmpty();
            assertThat(MBeanNames.isTaken("wrapped")).isFalse();
        });
    }

    @Test
    void aWrapperThatFailsLeavesNoPoolBehind() {
        wrapped(application, source -> {
                    throw new IllegalStateException("no wrapper");
                })
                .run(context -> assertThat(context).getFailure().hasRootCauseMessage("no wrapper"));
        assertThat(MBeanNames.isTaken("wrapped")).isFalse();
    }

    @Test
    void anAspectAdvisesAProxyOfTheClassWhoseSettersReachThePool() {
        application
                .withConfiguration(AutoConfigurations.of(AopAutoConfiguration.class))
                .withBean(Counter.class)
                .run(context -> {
                    BucketDataSource proxy = context.getBean(BucketDataSource.class);
                    proxy.setMaxWaiters(7);
                    proxy.setBorrowTimeoutMillis(9_000);

                    assertThat(ask(proxy, "SELECT DATABASE()")).isEqualTo("WRAPPED");
                    assertThat(context.getBean(Counter.class).borrows).hasValue(1);
                    assertThat(proxy.pool().settings().get(Setting.MAX_WAITERS)).isEqualTo(7);
                    assertThat(proxy.getLoginTimeout()).isEqualTo(9);
                    assertThat(Boot.maxima(Boot.registry(context))).isEqualTo(Map.of("wrapped", 3));
                    assertThat(Boot.metadata(context).getMax()).isEqualTo(3);
                });
    }

    @Test
    void bothPoolsOfARoutingDataSourceAreOursAndEndWithIt() {
        for (Class<?> beans : new Class<?>[] {RoutedBeans.class, RoutedInside.class}) {
            application.withUserConfiguration(beans).run(context -> {
                DataSource front = context.getBean(DataSource.class);

                assertThat(Boot.maxima(Boot.registry(context))).isEqualTo(Map.of("wrapped", 3, "replica", 5));
                assertThat(ask(front, "SELECT DATABASE()")).isEqualTo("WRAPPED");
                front.unwrap(Router.class).route = "replica";
                assertThat(ask(front, "SELECT DATABASE()")).isEqualTo("REPLICA");
            });
            assertThat(Stream.of("wrapped", "replica")).noneMatch(MBeanNames::isTaken);
        }
    }

    @Test
    void aPoolThatWasRegisteredReadyMadeHasItsMeters() {
        try (BucketDataSource made = new BucketDataSource()) {
            made.setUrl("jdbc:h2:mem:made");
            made.setPoolName("made");
            application
                    .withInitializer(context -> context.getBeanFactory().registerSingleton("made", made))
                    .run(context ->
                            assertThat(Boot.maxima(Boot.registry(context))).isEqualTo(Map.of("made", 32)));
        }
    }

    @Test
    void aHikariPoolBehindABeanIsNamed(CapturedOutput log) {
        application.withUserConfiguration(HikariInside.class).run(context -> {
            assertThat(Boot.maxima(Boot.registry(context))).isEqualTo(Map.of("replica", 5));
            assertThat(log).contains("front still has a HikariCP pool behind it");
        });
    }

    private static DataSource pool(Environment environment, String prefix) {
        DataSource pool = Boot.builder(environment, "spring.datasource").build();
        Binder.get(environment).bind(prefix, Bindable.ofInstance(pool));
        return pool;
    }

    /** Nothing is exported. */
    private static DataSource traced(DataSource source) {
        return JdbcTelemetry.create(OpenTelemetry.noop()).wrap(source);
    }

    private static ApplicationContextRunner wrapped(ApplicationContextRunner runner, UnaryOperator<DataSource> wrap) {
        return runner.withBean(BeanPostProcessor.class, () -> new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                return bean instanceof DataSource source ? wrap.apply(source) : bean;
            }
        });
    }
}
