package io.bucketpool.it.stage;

import io.bucketpool.servers.Server;
import org.jboss.arquillian.container.spi.client.container.ContainerConfiguration;
import org.jboss.arquillian.container.spi.client.container.DeployableContainer;
import org.jboss.arquillian.container.spi.client.protocol.ProtocolDescription;
import org.jboss.arquillian.container.spi.client.protocol.metadata.HTTPContext;
import org.jboss.arquillian.container.spi.client.protocol.metadata.ProtocolMetaData;
import org.jboss.arquillian.container.spi.client.protocol.metadata.Servlet;
import org.jboss.shrinkwrap.api.Archive;

/**
 * Arquillian's container for either server. The servers' own adapters cannot share a class path, and do not expect a
 * test to kill the server and start it again.
 */
public final class StageContainer implements DeployableContainer<StageContainer.NoConfiguration> {
    public static final class NoConfiguration implements ContainerConfiguration {
        @Override
        public void validate() {}
    }

    @Override
    public Class<NoConfiguration> getConfigurationClass() {
        return NoConfiguration.class;
    }

    /** Tests run in a servlet request, as an application's code does. */
    @Override
    public ProtocolDescription getDefaultProtocol() {
        return new ProtocolDescription("Servlet 5.0");
    }

    @Override
    public ProtocolMetaData deploy(Archive<?> archive) {
        Stage.get().deployOnce(archive);
        HTTPContext http =
                new HTTPContext(Server.HOST, Stage.get().server().ports.http());
        return new ProtocolMetaData().addContext(http.add(new Servlet("ArquillianServletRunnerEE9", "/application")));
    }

    /** The application has every test in it, and stays for the next. */
    @Override
    public void undeploy(Archive<?> archive) {}
}
