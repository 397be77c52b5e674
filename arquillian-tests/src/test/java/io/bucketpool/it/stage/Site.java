package io.bucketpool.it.stage;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.it.shop.Basket;
import io.bucketpool.it.shop.Picky;
import io.bucketpool.it.shop.Purchase;
import io.bucketpool.it.shop.Shop;
import io.bucketpool.servers.Brand;
import io.bucketpool.servers.Programs;
import io.bucketpool.servers.Server;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.postgresql.xa.PGXADataSource;

/** A stock server, a database and a {@link Shop} of one test's own. */
public final class Site implements AutoCloseable {
    /** The pool of an image, which learns where its database is when it runs. */
    public static final Map<Brand, Map<String, String>> FROM_ENVIRONMENT = Map.of(
            Brand.WILDFLY, Map.of("url", "${env.SHOP_URL}", "password", "${env.SHOP_PASSWORD}"),
            Brand.PAYARA, Map.of("url", "${ENV=SHOP_URL}", "password", "${ENV=SHOP_PASSWORD}"));

    public static final Path DRIVER = Stage.jarOf(PGXADataSource.class).toPath();

    private static final String DESCRIPTOR = """
            <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
              <context-param><param-name>source</param-name><param-value>%s</param-value></context-param>
            </web-app>
            """;
    private static final String UNIT = """
            <persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.0">
              <persistence-unit name="shop">%s</persistence-unit>
            </persistence>
            """;

    public final Stage stage = Stage.get();
    public final Programs programs = new Programs();
    public final String database;
    public final Server server;

    /** The server is not started. */
    public Site(String name) throws IOException, SQLException {
        database = name;
        stage.postgres().createDatabase(name);
        try (Connection connection = stage.postgres().connect(name);
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE purchase (id varchar); CREATE TABLE basket (id varchar, items jsonb)");
        }
        server = stage.newServer(name);
        server.shareCommandLineOf(stage.server());
        server.addDriver(DRIVER);
    }

    public Map<String, String> environment() {
        return Map.of(
                "SHOP_URL",
                stage.postgres().url(database),
                "SHOP_PASSWORD",
                stage.postgres().password());
    }

    /** The file of a pool named {@code shop}, which shares the server's driver. */
    public List<Path> pool(Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(Map.of(
                "url",
                stage.postgres().url(database),
                "driverPath",
                "",
                "driverModule",
                server.brand == Brand.WILDFLY ? "org.postgresql.jdbc" : "",
                "bucketSize",
                "2"));
        all.putAll(settings);
        return List.of(stage.poolFile("shop", all));
    }

    /** @param jndiName null for the server's default datasource */
    public Path shop(String jndiName) {
        return Stage.export(
                ShrinkWrap.create(WebArchive.class, "shop.war")
                        .addClasses(Shop.class, Purchase.class, Basket.class)
                        .setWebXML(new StringAsset(
                                DESCRIPTOR.formatted(jndiName == null ? "java:comp/DefaultDataSource" : jndiName)))
                        .setManifest(new StringAsset("Manifest-Version: 1.0\nDependencies: org.postgresql.jdbc\n"))
                        .addAsResource(
                                new StringAsset(UNIT.formatted(
                                        jndiName == null ? "" : "<jta-data-source>" + jndiName + "</jta-data-source>")),
                                "META-INF/persistence.xml"),
                server.folder);
    }

    public Path picky() {
        return Stage.export(ShrinkWrap.create(WebArchive.class, "picky.war").addClass(Picky.class), server.folder);
    }

    /** Makes one purchase, and returns whose pool served it: {@code ours} or {@code own}. */
    public static String buy(int port) throws IOException, InterruptedException {
        return get(port, "shop/");
    }

    /** A page, which must be there. */
    public static String get(int port, String path) throws IOException, InterruptedException {
        HttpResponse<String> response = Application.HTTP.send(
                HttpRequest.newBuilder(URI.create("http://" + Server.HOST + ":" + port + "/" + path))
                        .timeout(Duration.ofMinutes(2))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return response.body();
    }

    /** A server answers before its applications are up. */
    public static void awaitShop(int port, String pool) {
        eventually()
                .atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofSeconds(1))
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(buy(port)).isEqualTo(pool));
    }

    @Override
    public void close() {
        programs.stopAll(Duration.ZERO);
        server.stop(Duration.ZERO);
    }
}
