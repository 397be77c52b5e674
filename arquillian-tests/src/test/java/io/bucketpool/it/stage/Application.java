package io.bucketpool.it.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.it.InServer;
import io.bucketpool.it.app.Notes;
import io.bucketpool.it.app.Patience;
import io.bucketpool.servers.Server;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.assertj.core.api.Assertions;
import org.awaitility.Awaitility;
import org.hamcrest.Matcher;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/** The application in which tests run. Like any other, it has none of Bucketpool's classes and no driver. */
public final class Application {
    static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private static final String DESCRIPTOR = """
            <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
              <resource-ref>
                <res-ref-name>notes</res-ref-name>
                <res-type>javax.sql.DataSource</res-type>
                <lookup-name>%s</lookup-name>
              </resource-ref>
            </web-app>
            """;

    private Application() {}

    /** The application alone, which tests outside the server reach with {@link #call}. */
    public static WebArchive plain() {
        return create("plain.war");
    }

    /** With every test that runs inside the server. */
    public static WebArchive withTests() {
        return create("application.war")
                .addPackages(false, path -> isInServer(path.get()), InServer.class.getPackage())
                .addAsLibraries(Stage.jarOf(Assertions.class));
    }

    /** Asks the plain application's {@link io.bucketpool.it.app.Desk} for something, which must succeed. */
    public static String call(Server server, String request) throws IOException, InterruptedException {
        HttpResponse<String> response = send(server, request);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return response.body();
    }

    public static HttpResponse<String> send(Server server, String request) throws IOException, InterruptedException {
        URI uri = URI.create("http://" + Server.HOST + ":" + server.ports.http() + "/plain/desk/" + request);
        return HTTP.send(
                HttpRequest.newBuilder(uri)
                        .POST(HttpRequest.BodyPublishers.noBody())
                        .timeout(Duration.ofSeconds(2 * Patience.SECONDS))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private static WebArchive create(String name) {
        return ShrinkWrap.create(WebArchive.class, name)
                .addPackage(Notes.class.getPackage())
                .setWebXML(new StringAsset(
                        DESCRIPTOR.formatted(Stage.get().administrator().lookupName("orders"))))
                .addAsResource("persistence.xml", "META-INF/persistence.xml")
                .addAsLibraries(Stage.jarOf(Awaitility.class), Stage.jarOf(Matcher.class));
    }

    private static boolean isInServer(String classFile) {
        String outermost = classFile.replaceAll(".*/|[$.].*", "");
        try {
            return InServer.class.isAssignableFrom(Class.forName(InServer.class.getPackageName() + "." + outermost));
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }
}
