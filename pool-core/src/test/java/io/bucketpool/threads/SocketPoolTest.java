package io.bucketpool.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.BucketPool;
import io.bucketpool.Connector;
import io.bucketpool.Lease;
import io.bucketpool.PoolSettings;
import io.bucketpool.testing.Changes;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The generic pool over plain TCP sockets to an echo server. */
@Timeout(60)
class SocketPoolTest {
    private final ServerSocket server = new ServerSocket(0, 100, InetAddress.getByName("127.0.0.1"));
    private final Set<Socket> accepted = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final BucketPool<Socket> pool;

    SocketPoolTest() throws IOException {
        threads.submit(this::serve);
        PoolSettings settings = Changes.settings(
                "bucketSize=2 bucketCount=3 reclaimDelayMillis=100 sweepIntervalMillis=10 validateAfterIdleMillis=0");
        pool = BucketPool.start("echo", settings, new Connector<>() {
            @Override
            public Socket open(Duration timeout) throws IOException {
                return new Socket(server.getInetAddress(), server.getLocalPort());
            }

            @Override
            public boolean isAlive(Socket socket, Duration timeout) throws IOException {
                return echo(socket, 7) == 7;
            }

            @Override
            public void close(Socket socket) throws IOException {
                socket.close();
            }
        });
    }

    @AfterEach
    void stop() throws IOException {
        pool.close();
        server.close();
        threads.shutdownNow();
    }

    @Test
    void theServerSeesSocketsComeAndGoByTheBucket() throws Exception {
        pool.configure(Changes.of("reclaimDelayMillis=60000"));
        List<Lease<Socket>> leases = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            leases.add(pool.borrow());
        }
        await().until(() -> accepted.size() == 6);

        leases.subList(0, 4).forEach(Lease::close);
        pool.configure(Changes.of("reclaimDelayMillis=100"));
        await().until(() -> accepted.size() == 2);

        assertThat(echo(leases.get(4).connection(), 42)).isEqualTo(42);
        leases.get(4).close();
    }

    @Test
    void socketsThatTheServerDroppedAreReplacedUnnoticed() throws Exception {
        await().until(() -> accepted.size() == 2);
        for (Socket socket : accepted) {
            socket.close();
        }

        try (Lease<Socket> lease = pool.borrow()) {
            assertThat(echo(lease.connection(), 42)).isEqualTo(42);
        }
    }

    @Test
    void closingTheLastPoolLeavesNoSocketAndNoThread() throws Exception {
        pool.borrow().close();

        pool.close();

        await().until(accepted::isEmpty);
        await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("bucketpool-")));
    }

    private static int echo(Socket socket, int value) throws IOException {
        socket.getOutputStream().write(value);
        return socket.getInputStream().read();
    }

    private Void serve() throws IOException {
        while (true) {
            Socket socket = server.accept();
            accepted.add(socket);
            threads.submit(() -> {
                try (socket) {
                    return socket.getInputStream().transferTo(socket.getOutputStream());
                } finally {
                    accepted.remove(socket);
                }
            });
        }
    }
}
