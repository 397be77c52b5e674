package io.bucketpool.installer.payara;

import static io.bucketpool.installer.payara.PayaraDomain.OWN_SERVER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The applications of a domain's own server. They hold the data source that they started with, and nothing tells which of
 * them use one, so all restart for a change. While they are stopped, a property of the domain lists them for a later script.
 */
final class PayaraApplications {
    private static final String ALL = "applications.application.";
    private static final String STOPPED = "property.bucketpool-stopped";

    private final Asadmin asadmin;
    /** In the order in which a boot starts them. */
    private final List<String> names;

    PayaraApplications(Asadmin asadmin, PayaraDomain domain) {
        this.asadmin = asadmin;
        List<String> stopped = domain.get(STOPPED).stream()
                .flatMap(list -> Stream.of(list.split("&", -1)))
                .map(name -> URLDecoder.decode(name, UTF_8))
                .toList();
        names = domain.names(ALL, "name").stream()
                .filter(name -> isEnabled(domain, name) || stopped.contains(name))
                .filter(name -> !domain.get(ALL + name + ".property.archiveType")
                        .orElse("")
                        .equals("rar"))
                .sorted(Comparator.comparing((String name) -> number(domain, name, "deployment-order"))
                        .thenComparing(name -> number(domain, name, "time-deployed")))
                .toList();
    }

    static boolean areStopped(PayaraDomain domain) {
        return domain.get(STOPPED).isPresent();
    }

    void stop() throws IOException, InterruptedException {
        if (names.isEmpty()) {
            return;
        }
        asadmin.run(
                "set",
                STOPPED + "="
                        + names.stream()
                                .map(name -> URLEncoder.encode(name, UTF_8))
                                .collect(joining("&")));
        for (int i = names.size() - 1; i >= 0; i--) {
            try {
                asadmin.run("disable", names.get(i));
            } catch (IOException e) {
                // Payara says this of one that is not running, since it failed to start.
                if (!String.valueOf(e.getMessage()).contains("not registered")) {
                    throw e;
                }
            }
        }
    }

    /** One that fails does not keep the others from starting, and is tried once more after them. */
    void start() throws IOException, InterruptedException {
        Map<String, String> failures = enable(List.copyOf(enable(names).keySet()));
        if (!failures.isEmpty()) {
            throw new IOException(String.join("\n", failures.values()));
        }
        if (areStopped(asadmin.read())) {
            asadmin.run("set", STOPPED + "=");
        }
    }

    private Map<String, String> enable(List<String> applications) throws InterruptedException {
        Map<String, String> failures = new LinkedHashMap<>();
        for (String application : applications) {
            try {
                asadmin.run("enable", application);
            } catch (IOException e) {
                failures.put(application, application + " did not start: " + e.getMessage());
            }
        }
        return failures;
    }

    private static boolean isEnabled(PayaraDomain domain, String name) {
        return domain.get(PayaraDomain.SERVERS + OWN_SERVER + ".application-ref." + name + ".enabled")
                .orElse("")
                .equals("true");
    }

    private static long number(PayaraDomain domain, String name, String attribute) {
        return domain.get(ALL + name + "." + attribute)
                .filter(value -> value.matches("-?[0-9]{1,18}"))
                .map(Long::valueOf)
                .orElse(0L);
    }
}
