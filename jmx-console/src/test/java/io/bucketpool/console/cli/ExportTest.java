package io.bucketpool.console.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import io.bucketpool.console.RunningPool;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The command {@code export}, over RMI, on real pools. */
class ExportTest extends ConsoleFixture {
    @AutoClose
    final RunningPool orders = new RunningPool("orders");

    @Test
    void exportedPropertiesStartAPoolWithThePresentSettings() throws Exception {
        orders.configure("bucketSize=30 maxPoolSize=97 autoPromote=false callerLimits=a.B$C:4;a.d:2");

        String[] exported = run("export", "orders")
                .out()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .toArray(String[]::new);

        try (var copy = new RunningPool("copy", exported)) {
            assertThat(settings("copy")).isEqualTo(settings("orders"));
        }
    }

    @Test
    void exportOfChangesKeepsTheSizeTogetherAndLeavesNoCountBehind() throws Exception {
        run("export", "orders", "--changed", "--format=wildfly").succeeds().startsWith("# No setting differs");
        orders.configure("keepaliveMillis=0");
        run("export", "orders", "--changed", "--format=wildfly")
                .succeeds()
                .contains("keepaliveMillis:add(value=0)")
                .doesNotContain("bucketCount", "bucketSize", "minBuckets");

        orders.configure("bucketCount=5");

        run("export", "orders", "--changed", "--format=wildfly")
                .succeeds()
                .containsSubsequence("bucketCount:remove", "bucketSize:add(value=2)", "maxPoolSize:add(value=10)");
    }

    @Test
    void exportWritesAnOddNameAsTheInstallScriptsDo() {
        try (var odd = new RunningPool(ODD)) {
            run("export", ODD, "--format=wildfly")
                    .succeeds()
                    .contains("=bucketpool-a%2Cb%3D%22%D0%B6%22+%2A%24x.y%3A")
                    .doesNotContain(ODD);
            run("export", ODD, "--format=payara")
                    .succeeds()
                    .contains("pool.a_2Cb_3D_22_D0_B6_22_20_2A_24x_2Ey_3A.property.bucketCount= ")
                    .doesNotContain(ODD);
        }
    }

    @Test
    void limitsStayOneValueInEveryFormat() throws Exception {
        orders.configure("callerLimits=a.B$C:4;a.d:2");

        run("export", "orders", "--changed", "--format=wildfly")
                .succeeds()
                .contains("write-attribute(name=value, value=\"a.B.C:4;a.d:2\")", "add(value=\"a.B.C:4;a.d:2\")");
        run("export", "orders", "--changed", "--format=payara")
                .succeeds()
                .containsPattern("(?m)^set \\S+\\.callerLimits=a.B.C:4;a.d:2$");
        run("export", "orders", "--changed", "--format=properties")
                .succeeds()
                .containsPattern("(?m)^callerLimits=a.B.C:4;a.d:2$");
    }

    private Object settings(String pool) throws Exception {
        List<?> pools =
                (List<?>) JSON.std.mapFrom(run("status", pool, "--json").out()).get("pools");
        return ((Map<?, ?>) pools.get(0)).get("settings");
    }
}
