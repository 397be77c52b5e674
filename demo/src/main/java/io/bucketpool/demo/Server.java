package io.bucketpool.demo;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import javax.management.MBeanServerConnection;

/** An application server that listens on {@link #HOST} only. */
interface Server {
    String HOST = "127.0.0.1";

    /** Every port that it will listen on. */
    List<Integer> ports();

    /** Starts it with nothing deployed, and returns once it is ready. */
    MBeanServerConnection start() throws IOException, InterruptedException;

    /** Installs the adapter and a pool, with the script that users run. */
    void install(Path poolFile) throws IOException, InterruptedException;

    void deploy(Path war) throws IOException, InterruptedException;

    /** What a plain JConsole needs in order to attach. */
    List<String> jconsoleArguments();
}
