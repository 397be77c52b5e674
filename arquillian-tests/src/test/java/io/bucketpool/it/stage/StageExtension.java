package io.bucketpool.it.stage;

import org.jboss.arquillian.container.spi.client.container.DeployableContainer;
import org.jboss.arquillian.core.spi.LoadableExtension;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Gives Arquillian the {@link Stage}'s server. It is not deployed, so it runs only outside. */
public final class StageExtension implements BeforeAllCallback, LoadableExtension {

    /** Runs ahead of Arquillian, so that without PostgreSQL the tests are skipped and no server starts. */
    @Override
    public void beforeAll(ExtensionContext context) {
        Stage.get();
    }

    @Override
    public void register(ExtensionBuilder builder) {
        builder.service(DeployableContainer.class, StageContainer.class);
    }
}
