package io.bucketpool.it.stage;

import org.jboss.arquillian.container.spi.ContainerRegistry;
import org.jboss.arquillian.container.spi.event.container.AfterStart;
import org.jboss.arquillian.core.api.annotation.Observes;
import org.jboss.arquillian.core.spi.LoadableExtension;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Sets the {@link Stage} around Arquillian's start of the server. It is not deployed, so it runs only outside. */
public final class StageExtension implements BeforeAllCallback, LoadableExtension {

    /** Runs ahead of Arquillian, so that without PostgreSQL the tests are skipped and no server starts. */
    @Override
    public void beforeAll(ExtensionContext context) {
        Stage.get();
    }

    @Override
    public void register(ExtensionBuilder builder) {
        builder.observer(StageExtension.class);
    }

    public void configure(@Observes ContainerRegistry registry) {
        var container = registry.getContainers().get(0).getContainerConfiguration();
        Stage.get().server().containerProperties().forEach(container::overrideProperty);
    }

    public void install(@Observes AfterStart event) {
        Stage.get().installPools();
    }
}
