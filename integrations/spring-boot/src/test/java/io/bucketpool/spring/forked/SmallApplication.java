package io.bucketpool.spring.forked;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.spring.Boot;
import io.bucketpool.spring.BucketpoolAutoConfiguration;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.management.ObjectName;
import javax.sql.DataSource;
import org.springframework.aot.AotDetector;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.devtools.restart.Restarter;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportSelector;
import org.springframework.core.type.AnnotationMetadata;

/** Has two pools, and prints what it finds of them on lines that begin with "seen". */
@Configuration(proxyBeanMethods = false)
@Import(SmallApplication.OnlyJdbc.class)
public class SmallApplication {
    static class OnlyJdbc implements ImportSelector {
        @Override
        public String[] selectImports(AnnotationMetadata unused) {
            return new String[] {
                Boot.jdbcClass("DataSourceAutoConfiguration").getName(), BucketpoolAutoConfiguration.class.getName()
            };
        }
    }

    @Bean(defaultCandidate = false)
    @ConfigurationProperties("app.reports")
    Object reportsProperties() {
        return Boot.newProperties();
    }

    @Bean(defaultCandidate = false)
    @ConfigurationProperties("app.reports.hikari")
    DataSource reports(ApplicationContext context) {
        return Boot.builder(context.getBean("reportsProperties")).build();
    }

    public static void main(String[] arguments) throws Exception {
        SpringApplication application = new SpringApplication(SmallApplication.class);
        application.setWebApplicationType(WebApplicationType.NONE);
        application.setMainApplicationClass(SmallApplication.class);
        ConfigurableApplicationContext context = application.run(arguments);
        String how = AotDetector.useGeneratedArtifacts()
                ? "generated"
                : SmallApplication.class.getClassLoader().getClass().getSimpleName();
        for (String bean : List.of("dataSource", "reports")) {
            BucketDataSource source = context.getBean(bean, BucketDataSource.class);
            System.out.println("seen " + how + " " + source.pool().name() + " "
                    + source.pool().snapshot().effectiveMaxPoolSize() + " " + Boot.ask(source, "SELECT DATABASE()"));
        }
        if (System.clearProperty("restart") != null) {
            Restarter.getInstance().restart();
            // DevTools' thread is a daemon, and the next start ends the JVM.
            Thread.sleep(TimeUnit.MINUTES.toMillis(2));
        }
        context.close();
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().startsWith("bucketpool")) {
                thread.join(TimeUnit.SECONDS.toMillis(30));
                if (thread.isAlive()) {
                    System.out.println("seen " + thread);
                }
            }
        }
        System.out.println("seen MBeans "
                + ManagementFactory.getPlatformMBeanServer().queryNames(new ObjectName("io.bucketpool:*"), null));
        System.exit(0);
    }
}
