package io.bucketpool.it.stage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.management.remote.JMXConnector;

/** All that the tests need to know of a particular application server. */
public interface Server {

    /** The properties of its Arquillian container: loopback only, on free ports. */
    Map<String, String> containerProperties();

    /** Runs the install script that users get, with a properties file for each pool. */
    Command.Result install(List<Path> poolFiles);

    /** Takes one pool out of the configuration. */
    void remove(String poolName);

    /** Takes the adapter away, until the next {@link #install}. */
    void undeployAdapter();

    /** Boots again from the saved configuration. */
    void reboot();

    /** All that the server has logged. */
    String log() throws IOException;

    /** A connection such as an operator's console makes. */
    JMXConnector connectJmx() throws IOException;
}
