package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.it.app.PoolControls;
import io.bucketpool.it.stage.Site;
import io.bucketpool.servers.Brand;
import io.bucketpool.servers.Server;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.remote.JMXConnector;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

/** A server whose configuration was written by earlier releases gets this release's adapter and scripts. */
@Tag("deep")
class StoredConfigurationIT {
    @Test
    void itsPoolsStartAsTheyWereSetAndItsAdoptionCanBeUndone() throws Exception {
        try (Site site = new Site("stored")) {
            Server server = site.server;
            Path configuration = server.folder.resolve(
                    server.brand == Brand.WILDFLY ? "configuration/standalone.xml" : "domain1/config/domain.xml");
            addSamples(server.brand, configuration);
            Path password = Files.writeString(
                    server.folder.resolve("password"), site.stage.postgres().password());
            server.environment.putAll(site.environment());
            server.environment.put("SHOP_PASSWORD_FILE", password.toString());
            server.environment.put("SHOP_DRIVER", Site.DRIVER.toString());

            server.start();
            server.deploy(site.stage.release().resolve("bucketpool.rar"));
            server.reboot();

            assertPoolsAsSet(server);
            server.deploy(site.shop(site.stage.administrator().lookupName("shop")));
            Site.awaitShop(server.ports.http(), "ours");

            server.adopt("Shop", "--undo").requireSuccess();

            Site.awaitShop(server.ports.http(), "own");
            assertThat(configuration)
                    .content()
                    .contains("7000", "jdbc/shop-orders")
                    .doesNotContain("bucketpool-Shop", "before-bucketpool");
        }
    }

    private static void assertPoolsAsSet(Server server) throws Exception {
        try (JMXConnector jmx = server.connectJmx()) {
            PoolControls orders = new PoolControls(jmx.getMBeanServerConnection(), "orders");
            PoolControls ledger = new PoolControls(jmx.getMBeanServerConnection(), "ledger");
            PoolControls adopted = new PoolControls(jmx.getMBeanServerConnection(), "Shop");
            eventually().ignoreExceptions().untilAsserted(() -> {
                assertThat(orders.count("Open")).isEqualTo(6);
                assertThat(ledger.count("Open")).isEqualTo(2);
                assertThat(adopted.count("Open")).isEqualTo(8);
            });
            assertThat(orders.count("MaxPoolSize")).isEqualTo(12);
            assertThat(orders.count("ConnectionLimit")).isEqualTo(15);
            assertThat(orders.count("BorrowTimeoutMillis")).isEqualTo(45_000);
            assertThat(orders.get("AutoPromote")).isEqualTo(false);
            assertThat(ledger.count("MaxPoolSize")).isEqualTo(10);
            assertThat(adopted.count("BorrowTimeoutMillis")).isEqualTo(7_000);
        }
    }

    private static void addSamples(Brand brand, Path configuration) throws Exception {
        DocumentBuilder parser = DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder();
        Document whole = parser.parse(configuration.toFile());
        for (String sample : List.of("pools", "adopted")) {
            String name = "/stored/%s-%s.xml".formatted(brand.name().toLowerCase(Locale.ROOT), sample);
            try (InputStream text = StoredConfigurationIT.class.getResourceAsStream(name)) {
                merge(parser.parse(text).getDocumentElement(), whole.getDocumentElement());
            }
        }
        TransformerFactory.newDefaultInstance()
                .newTransformer()
                .transform(new DOMSource(whole), new StreamResult(configuration.toFile()));
    }

    /** A new element goes after the last one that the sample and the configuration have in common. */
    private static void merge(Element sample, Element into) {
        attributes(sample).forEach(each -> into.setAttribute(each.getNodeName(), each.getNodeValue()));
        Node next = into.getFirstChild();
        for (Element child : children(sample)) {
            Element known = children(into).stream()
                    .filter(candidate -> matches(child, candidate))
                    .findFirst()
                    .orElse(null);
            if (known == null) {
                into.insertBefore(into.getOwnerDocument().importNode(child, true), next);
            } else {
                merge(child, known);
                next = known.getNextSibling();
            }
        }
    }

    private static boolean matches(Element sample, Element candidate) {
        return sample.getTagName().equals(candidate.getTagName())
                && attributes(sample)
                        .filter(each -> candidate.hasAttribute(each.getNodeName()))
                        .allMatch(each -> each.getNodeValue().equals(candidate.getAttribute(each.getNodeName())));
    }

    private static Stream<Node> attributes(Element element) {
        return IntStream.range(0, element.getAttributes().getLength()).mapToObj(element.getAttributes()::item);
    }

    private static List<Element> children(Element parent) {
        return IntStream.range(0, parent.getChildNodes().getLength())
                .mapToObj(parent.getChildNodes()::item)
                .filter(Element.class::isInstance)
                .map(Element.class::cast)
                .toList();
    }
}
