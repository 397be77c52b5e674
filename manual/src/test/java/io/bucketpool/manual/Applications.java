package io.bucketpool.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.Setting;
import io.bucketpool.jdbc.BucketDataSource;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.core.env.PropertySource;

/** Runs examples as an application would, with H2 in place of the database that they name. */
final class Applications {
    private static final String H2 = "jdbc:h2:mem:manual;IGNORE_UNKNOWN_SETTINGS=TRUE";
    private static final String CLASS = """
            import io.bucketpool.*; import io.bucketpool.jdbc.*; import io.bucketpool.micrometer.*;
            import java.io.*; import java.net.*; import java.sql.*; import java.time.*; import java.util.*;
            import java.util.function.*; import javax.sql.DataSource; import jakarta.annotation.Resource;
            import org.springframework.boot.context.properties.*; import org.springframework.boot.jdbc.autoconfigure.*;
            import org.springframework.context.annotation.*;
            public class Example {
                %s
                public static void run(BucketDataSource dataSource, io.micrometer.core.instrument.MeterRegistry registry)
                        throws Exception {
                    %s
                }
            }""";

    @EnableAutoConfiguration
    static class Boot {}

    private Applications() {}

    static String onH2(String code) {
        return code.replaceAll("jdbc:postgresql:[^\"\\s]*", H2);
    }

    /** Declarations become members of the class that is returned, and statements become its method {@code run}. */
    static Class<?> compile(String code, Path folder) throws IOException, ClassNotFoundException {
        boolean declares = code.startsWith("@") || code.startsWith("public class");
        Path source = Files.writeString(
                folder.resolve("Example.java"), CLASS.formatted(declares ? code : "", declares ? "" : onH2(code)));
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int exitCode = ToolProvider.getSystemJavaCompiler().run(null, null, errors, "-proc:none", source.toString());
        assertThat(exitCode).as(errors::toString).isZero();
        return new URLClassLoader(new URL[] {folder.toUri().toURL()}).loadClass("Example");
    }

    static void runJava(String code, Path folder) throws Exception {
        try (ServerSocket cache = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
                BucketDataSource dataSource = new BucketDataSource()) {
            dataSource.setUrl(H2);
            compile(code.replace("6379", String.valueOf(cache.getLocalPort())), folder)
                    .getMethod("run", BucketDataSource.class, MeterRegistry.class)
                    .invoke(null, dataSource, new SimpleMeterRegistry());
        }
    }

    static void runSpring(String example, PropertySource<?> properties, Class<?>... beans) throws SQLException {
        List<Class<?>> sources = new ArrayList<>(List.of(beans));
        sources.add(Boot.class);
        try (var context = new SpringApplicationBuilder(sources.toArray(Class[]::new))
                .properties("spring.datasource.url=" + H2, "spring.main.banner-mode=off", "logging.level.root=warn")
                .initializers(starting ->
                        starting.getEnvironment().getPropertySources().addFirst(properties))
                .run()) {
            use(context.getBean(BucketDataSource.class), example);
        }
    }

    /** As Tomcat's bean factory does, this calls a setter for each attribute that is not Tomcat's own. */
    static void runResource(String xml) throws SQLException {
        try (BucketDataSource bean = new BucketDataSource()) {
            Pattern.compile("(\\w+)=\"(.*?)\"")
                    .matcher(onH2(xml))
                    .results()
                    .filter(attribute -> !attribute.group(1).matches("name|type|factory|closeMethod"))
                    .forEach(attribute -> new BeanWrapperImpl(bean)
                            .setPropertyValues(Map.of(attribute.group(1), attribute.group(2))));
            use(bean, xml);
        }
    }

    /** The pool must lend, and have any maximum that the example gives. */
    private static void use(BucketDataSource dataSource, String example) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            assertThat(connection.isValid(5)).isTrue();
        }
        Pattern.compile("(?i)pool[-_]?size\\W+(\\d+)")
                .matcher(example)
                .results()
                .forEach(maximum -> assertThat(dataSource.pool().settings().get(Setting.MAX_POOL_SIZE))
                        .hasToString(maximum.group(1)));
    }
}
