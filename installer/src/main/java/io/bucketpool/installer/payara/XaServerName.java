package io.bucketpool.installer.payara;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The name by which a Payara domain's own server tells its XA branches from those of others. At each boot it rolls back every
 * prepared branch that has this name and is not in its log. Unless one is set, the name is made from the host's, so it is unique
 * except among the domains of one host, and among hosts that have no name.
 *
 * <p>A new name needs a restart, and a script cannot tell whether Payara would come back from one. So this only refuses.
 */
final class XaServerName {
    private static final String PROPERTY = PayaraDomain.transactionsOf("server-config") + "property.xa-servername";

    private XaServerName() {}

    static void requireUnique(PayaraDomain domain) throws IOException {
        if (domain.get(PROPERTY).isEmpty()) {
            requireUnique(hostName(), runningDomains());
        }
    }

    /** @param running the folders of the domains that run on this machine, this one's among them */
    static void requireUnique(String host, List<Path> running) throws IOException {
        Set<Path> unnamed = new TreeSet<>();
        for (Path domain : running) {
            // A neighbour that is stopped now will scan the database when it next boots.
            try (Stream<Path> neighbours = Files.list(domain.resolve(".."))) {
                for (Path each : neighbours.toList()) {
                    Path configuration = each.resolve("config/domain.xml");
                    if (Files.isReadable(configuration)
                            && Files.isDirectory(each.resolve("osgi-cache"))
                            && !Files.readString(configuration).contains("xa-servername")) {
                        unnamed.add(each.toRealPath());
                    }
                }
            }
        }
        if (host.startsWith("localhost") || unnamed.size() > 1) {
            throw new IOException(
                    "XA is refused, because Payara names its transactions after the host, and servers with"
                            + " the same name roll back each other's. "
                            + (unnamed.size() > 1
                                    ? "This host has the domains " + unnamed
                                    : "This host is called " + host)
                            + ". With the applications disabled and no branch in doubt, run this, restart the domain and try again:\n"
                            + "  asadmin set " + PROPERTY + "=" + UUID.randomUUID());
        }
    }

    private static List<Path> runningDomains() {
        return ProcessHandle.allProcesses()
                .map(XaServerName::wordsOf)
                .filter(words -> Collections.indexOfSubList(words, List.of("-instancename", "server")) >= 0)
                .flatMap(words -> words.stream()
                        .dropWhile(word -> !word.equals("-domaindir"))
                        .skip(1)
                        .limit(1))
                .map(Path::of)
                .filter(folder -> Files.isReadable(folder.resolve("..")))
                .toList();
    }

    /** On Linux, Java gives only the start of a command line as long as Payara's. */
    private static List<String> wordsOf(ProcessHandle process) {
        try {
            return List.of(new String(Files.readAllBytes(Path.of("/proc/" + process.pid() + "/cmdline")), UTF_8)
                    .split("\0", -1));
        } catch (IOException notLinux) {
            return process.info().arguments().map(List::of).orElse(List.of());
        }
    }

    private static String hostName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return "localhost";
        }
    }
}
