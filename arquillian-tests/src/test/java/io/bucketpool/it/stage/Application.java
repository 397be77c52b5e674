package io.bucketpool.it.stage;

import io.bucketpool.it.app.Notes;
import org.assertj.core.api.Assertions;
import org.awaitility.Awaitility;
import org.hamcrest.Matcher;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/** The application in which tests run. Like any other, it has none of Bucketpool's classes and no driver. */
public final class Application {
    private Application() {}

    public static WebArchive create() {
        return ShrinkWrap.create(WebArchive.class)
                .addPackage(Notes.class.getPackage())
                .addAsLibraries(
                        Stage.jarOf(Assertions.class), Stage.jarOf(Awaitility.class), Stage.jarOf(Matcher.class));
    }
}
