package io.bucketpool.installer.wildfly;

import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.internal.install.ProtectedSettings;
import io.bucketpool.internal.text.PoolNames;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A running standalone WildFly at one moment.
 *
 * @param server its configuration, as it is written
 * @param datasources that subsystem, with its expressions resolved
 * @param services the server's own listing of its services, and what each requires
 */
record WildFlyModel(ModelNode server, ModelNode datasources, String services) {
    private static final String SERVER = ":read-resource(recursive=true, include-defaults=false)";
    private static final String SERVICES = "/core-service=service-container:dump-services";
    private static final String DATASOURCES =
            "/subsystem=datasources:read-resource(recursive=true, include-defaults=false, resolve-expressions=true)";

    static WildFlyModel read(JbossCli cli) throws IOException, InterruptedException {
        List<ModelNode> answers;
        try {
            answers = cli.read(SERVER, SERVICES, DATASOURCES);
        } catch (IOException perhapsNoDatasources) {
            answers = cli.read(SERVER, SERVICES);
        }
        return new WildFlyModel(
                answers.get(0),
                answers.size() > 2 ? answers.get(2) : new ModelNode(null),
                String.valueOf(answers.get(1).json()));
    }

    ModelNode entry(String poolName) {
        return entries().get(PoolNames.inWildFly(poolName));
    }

    /** Every Bucketpool pool, with its settings as they are written. */
    List<PoolFile> pools() {
        return entries().names().stream()
                .flatMap(entry -> definitions(entries().get(entry)))
                .map(WildFlyModel::pool)
                .filter(pool -> !pool.poolName().isEmpty())
                .toList();
    }

    Optional<PoolFile> pool(String poolName) {
        return definitions(entry(poolName)).map(WildFlyModel::pool).findFirst();
    }

    /**
     * A trial keeps its settings where the pool beside it does. An adapter that looks only among the config properties would
     * otherwise never reach the database, and an XA pool could be removed with branches in doubt.
     */
    WildFlyScript scriptBeside(String poolName) {
        return definitions(entry(poolName))
                        .anyMatch(definition ->
                                definition.values("config-properties").containsKey(ProtectedSettings.POINTER))
                ? WildFlyScript.STANDALONE
                : WildFlyScript.UNPROTECTED;
    }

    /** The subsystems that take a datasource by its own name, and not from JNDI, as a batch job repository does. */
    Set<String> usersOf(String datasource) {
        ModelNode subsystems = server.get("subsystem");
        Set<String> users = new TreeSet<>(subsystems.names());
        users.removeIf(subsystem -> !subsystems
                .get(subsystem)
                .holds(Set.of("data-source", "datasource", "journal-datasource"), datasource));
        // An application's jboss-all.xml can name one for its own job repository, which only the services show.
        if (Stream.of(services.split("\\R\\R", -1))
                .filter(service -> service.contains("JdbcJobRepositoryService"))
                .flatMap(String::lines)
                .anyMatch(line ->
                        line.strip().replaceAll("[\"\\\\]", "").equals("org.wildfly.data-source." + datasource))) {
            users.add("batch-jberet");
        }
        return users;
    }

    private ModelNode entries() {
        return server.get("subsystem", "resource-adapters", "resource-adapter");
    }

    private static Stream<ModelNode> definitions(ModelNode entry) {
        ModelNode definitions = entry.get("connection-definitions");
        return definitions.names().stream()
                .map(definitions::get)
                .filter(definition -> definition.text("class-name").equals(WildFlyScript.FACTORY));
    }

    private static PoolFile pool(ModelNode definition) {
        Map<String, String> settings = definition.values("config-properties");
        if (settings.remove(ProtectedSettings.POINTER) != null) {
            ProtectedSettings.written(definition.text("recovery-password")).forEach(settings::putIfAbsent);
        }
        String name = settings.getOrDefault("poolName", "");
        return new PoolFile(name, name, definition.text("jndi-name"), settings);
    }

    /** It holds passwords. */
    @Override
    public String toString() {
        return "WildFly's model";
    }
}
