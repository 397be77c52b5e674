package io.bucketpool.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** The network between a client and a server, both on loopback. It can refuse, reset, delay or go silent, and it counts. */
public final class Relay implements AutoCloseable {
    private enum Mode {
        PASSING,
        REFUSING,
        SILENT
    }

    private final ServerSocket listener;
    private final AtomicLong roundTrips = new AtomicLong();
    private volatile Duration delay = Duration.ZERO;

    // Guarded by this.
    private final Set<Wire> wires = new HashSet<>();
    private Mode mode = Mode.PASSING;
    private Duration loginDelay = Duration.ZERO;
    private int serverPort;
    private int accepted;

    private Relay(int serverPort) throws IOException {
        this.serverPort = serverPort;
        listener = new ServerSocket(0, 1_024, InetAddress.getByName(DatabaseServer.HOST));
    }

    /** Listens on a free port. */
    public static Relay to(int serverPort) {
        try {
            Relay relay = new Relay(serverPort);
            spawn(relay::acceptAll);
            return relay;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Resets each new connection at once. Those that are open carry on. */
    public synchronized void refuse() {
        mode = Mode.REFUSING;
    }

    /** Holds up whatever is sent, in each direction. */
    public void delay(Duration eachWay) {
        delay = eachWay;
    }

    /** Lets each new connection wait before it reaches the server. Those that are open are as quick as ever. */
    public synchronized void delayNew(Duration wait) {
        loginDelay = wait;
    }

    /** Nothing gets through, not even a close. Connections that are open, or opened meanwhile, are dead for good. */
    public synchronized void silence() {
        mode = Mode.SILENT;
        wires.forEach(wire -> wire.dead = true);
    }

    /** New connections get no answer, as in the queue of a proxy that is full. Those that are open carry on. */
    public synchronized void ignoreNew() {
        mode = Mode.SILENT;
    }

    /** Ends refusal, delay and silence. Dead connections stay dead. */
    public synchronized void heal() {
        mode = Mode.PASSING;
        delay = Duration.ZERO;
        loginDelay = Duration.ZERO;
    }

    /** Sends new connections to another server, as a failover does. */
    public synchronized void redirect(int otherServerPort) {
        serverPort = otherServerPort;
    }

    /** Resets every connection, at both ends. */
    public synchronized void reset() {
        List.copyOf(wires).forEach(Wire::reset);
    }

    /** Ends every connection at its client only. The server goes on waiting, as it does when a network is lost. */
    public synchronized void cutOffClients() throws IOException {
        for (Wire wire : wires) {
            wire.dead = true;
            wire.client.close();
        }
    }

    /** Resets the dead connections, as each end's TCP stack does in the end. */
    public synchronized void resetDead() {
        List.copyOf(wires).stream().filter(wire -> wire.dead).forEach(Wire::reset);
    }

    /** How many connections have been attempted. */
    public synchronized int accepted() {
        return accepted;
    }

    /** How often a server has answered something new from its client. An answer counts before the client has it. */
    public long roundTrips() {
        return roundTrips.get();
    }

    /** How many dead connections the client has not closed yet. */
    public synchronized long deadButHeld() {
        return wires.stream().filter(wire -> wire.dead && !wire.clientLeft).count();
    }

    @Override
    public synchronized void close() throws IOException {
        refuse();
        reset();
        listener.close();
    }

    private void acceptAll() {
        try {
            while (true) {
                admit(new Wire(listener.accept()));
            }
        } catch (IOException e) {
            if (!listener.isClosed()) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private synchronized void admit(Wire wire) {
        accepted++;
        if (mode == Mode.REFUSING) {
            wire.reset();
            return;
        }
        wire.dead = mode == Mode.SILENT;
        wires.add(wire);
        int port = serverPort;
        Duration wait = loginDelay;
        spawn(() -> wire.serve(port, wait));
    }

    private static void spawn(Runnable work) {
        Thread thread = new Thread(work, "relay");
        thread.setDaemon(true);
        thread.start();
    }

    /** One connection through the relay. */
    private final class Wire {
        private final Socket client;
        private final Socket server = new Socket();
        private final AtomicBoolean asked = new AtomicBoolean();
        volatile boolean dead;
        volatile boolean clientLeft;

        Wire(Socket client) {
            this.client = client;
        }

        void serve(int port, Duration wait) {
            try {
                Thread.sleep(wait.toMillis());
                client.setTcpNoDelay(true);
                server.setTcpNoDelay(true);
                if (!dead) {
                    server.connect(new InetSocketAddress(DatabaseServer.HOST, port));
                    spawn(() -> carry(server, client));
                }
            } catch (IOException | InterruptedException serverIsDown) {
                reset();
            }
            carry(client, server);
            clientLeft = true;
        }

        void reset() {
            end(true);
        }

        private void carry(Socket from, Socket to) {
            byte[] buffer = new byte[8_192];
            boolean broken = false;
            try {
                for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                    if (from == client) {
                        asked.set(true);
                    } else if (asked.getAndSet(false)) {
                        roundTrips.incrementAndGet();
                    }
                    holdUp();
                    if (!dead) {
                        to.getOutputStream().write(buffer, 0, count);
                    }
                }
            } catch (IOException e) {
                broken = true;
            }
            if (!dead) {
                end(broken);
            }
        }

        /** A sleep would round up to a millisecond. */
        private void holdUp() {
            long until = System.nanoTime() + delay.toNanos();
            for (long left; (left = until - System.nanoTime()) > 0; ) {
                LockSupport.parkNanos(left);
            }
        }

        private void end(boolean abruptly) {
            synchronized (Relay.this) {
                wires.remove(this);
                for (Socket socket : List.of(client, server)) {
                    try (socket) {
                        if (socket.isConnected() && !socket.isClosed()) {
                            socket.setSoLinger(abruptly, 0);
                        }
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                }
            }
        }
    }
}
