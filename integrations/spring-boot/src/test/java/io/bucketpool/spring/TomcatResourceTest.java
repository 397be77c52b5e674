package io.bucketpool.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.jdbc.BucketDataSource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import org.apache.catalina.Context;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The JavaBean as a resource in Tomcat's {@code context.xml}. It is tested here because Tomcat is at hand. */
class TomcatResourceTest {
    @Test
    void tomcatMakesThePoolAndClosesIt(@TempDir Path base) throws Exception {
        Path xml = Files.writeString(base.resolve("context.xml"), """
                <Context>
                  <Resource name="jdbc/orders" type="io.bucketpool.jdbc.BucketDataSource"
                      factory="org.apache.naming.factory.BeanFactory" closeMethod="close"
                      poolName="tomcat" url="jdbc:h2:mem:tomcat" username="clerk" password="secret"
                      maxPoolSize="40" borrowTimeoutMillis="5s" autoCommit="false"/>
                </Context>
                """);
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(base.toString());
        tomcat.setSilent(true);
        tomcat.setAddDefaultWebXmlToWebapp(false);
        tomcat.enableNaming();
        Context application = tomcat.addWebapp(
                "", Files.createDirectory(base.resolve("application")).toString());
        application.setConfigFile(xml.toUri().toURL());
        application.getJarScanner().setJarScanFilter((type, jar) -> false);
        // Logback's initializer would stop the whole JVM's logging with this application.
        application.setContainerSciFilter("logback");
        tomcat.start();
        BucketDataSource orders;
        try {
            orders = (BucketDataSource) ((StandardContext) application)
                    .getNamingContextListener()
                    .getEnvContext()
                    .lookup("jdbc/orders");
            try (Connection connection = orders.getConnection()) {
                assertThat(connection.getMetaData().getUserName()).isEqualTo("CLERK");
                assertThat(connection.getAutoCommit()).isFalse();
            }
            assertThat(orders.getLoginTimeout()).isEqualTo(5);
            assertThat(orders.pool().settings().effectiveMaxPoolSize()).isEqualTo(40);
        } finally {
            tomcat.stop();
            tomcat.destroy();
        }
        assertThatThrownBy(orders::getConnection).hasMessageContaining("closed");
    }
}
