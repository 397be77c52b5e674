package io.bucketpool.console.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.console.RunningPool;
import io.bucketpool.console.remote.Server;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import javax.management.MBeanServerConnection;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class NodeDrainTest {
    @AutoClose
    RunningPool cluster = RunningPool.ofTwoNodes();

    @Test
    void aNodeThatVanishesDuringTheWaitIsEmpty() {
        MBeanServerConnection losingTheNode = (MBeanServerConnection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {MBeanServerConnection.class}, (proxy, method, values) -> {
                    Object answer = method.invoke(ManagementFactory.getPlatformMBeanServer(), values);
                    if (method.getName().equals("invoke")) {
                        cluster.close();
                        cluster = new RunningPool("cluster", "url=jdbc:h2:mem:{node}left", "nodes=west:1");
                    }
                    return answer;
                });

        assertThat(new NodeDrain("east:1", 60).run(new Server(losingTheNode).pool("cluster")))
                .endsWith("It is now empty.");
    }
}
