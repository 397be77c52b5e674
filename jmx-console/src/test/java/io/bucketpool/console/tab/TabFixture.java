package io.bucketpool.console.tab;

import io.bucketpool.console.RunningPool;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;

/** The base of tests that work the tab as an operator, on a pool of this JVM. */
abstract class TabFixture {
    @AutoClose
    final RunningPool orders = new RunningPool("orders");

    @AutoClose
    final OpenTab tab = new OpenTab();

    @BeforeEach
    void awaitTheFirstReading() {
        tab.awaitText("headline", "Lending.");
    }
}
