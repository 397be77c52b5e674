package io.bucketpool.testing;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * What a soak does to a database and to the relay in front of it: one fault at a time, with calm between them. Faults
 * come in rounds, each of which has every kind once, in an order that the seed decides.
 */
public final class FaultSchedule {
    public enum Fault {
        /** An administrator ends a few sessions. */
        KILL,
        RESTART,
        /** The network goes silent and heals. The sockets from before stay dead for a while, and are then reset. */
        SILENCE,
        RESET,
        /** Every connection is reset, and new ones are refused for a while. */
        REFUSAL,
        DELAY
    }

    private final DatabaseServer server;
    private final String database;
    private final Relay relay;
    private final Duration pace;
    private final Random random;

    /** @param pace the longest that a fault, or the calm after it, lasts; above the borrow timeout, some borrows fail */
    public FaultSchedule(DatabaseServer server, String database, Relay relay, Duration pace, long seed) {
        this.server = server;
        this.database = database;
        this.relay = relay;
        this.pace = pace;
        this.random = new Random(seed);
    }

    /**
     * Runs on the caller's thread for about {@code length}, and for at least one round. It leaves the server up, the
     * network sound and no dead socket.
     *
     * @return how often each fault came
     */
    public Map<Fault, Integer> run(Duration length) throws SQLException, InterruptedException {
        long end = System.nanoTime() + length.toNanos();
        Map<Fault, Integer> counts = new EnumMap<>(Fault.class);
        List<Fault> round = new ArrayList<>(List.of(Fault.values()));
        for (int i = 0; i < round.size() || System.nanoTime() - end < 0; i++) {
            if (i % round.size() == 0) {
                Collections.shuffle(round, random);
            }
            Fault fault = round.get(i % round.size());
            inflict(fault);
            counts.merge(fault, 1, Integer::sum);
            pause();
        }
        return counts;
    }

    private void inflict(Fault fault) throws SQLException, InterruptedException {
        switch (fault) {
            case KILL -> killSome();
            case RESTART -> {
                server.stop();
                pauseThen(server::start);
            }
            case SILENCE -> {
                relay.silence();
                pauseThen(relay::heal);
                pauseThen(relay::resetDead);
            }
            case RESET -> relay.reset();
            case REFUSAL -> {
                relay.refuse();
                relay.reset();
                pauseThen(relay::heal);
            }
            case DELAY -> {
                relay.delay(Duration.ofMillis(random.nextInt(10, 200)));
                pauseThen(relay::heal);
            }
        }
    }

    private void killSome() throws SQLException {
        int wanted = random.nextInt(1, 5);
        List<String> sessions = new ArrayList<>(server.sessionIds(database));
        // From a generator of its own, so that the number of sessions does not change the rest of the schedule.
        Collections.shuffle(sessions, new Random(random.nextLong()));
        for (String session : sessions.subList(0, Math.min(wanted, sessions.size()))) {
            server.kill(session);
        }
    }

    private void pauseThen(Runnable cure) throws InterruptedException {
        try {
            pause();
        } finally {
            cure.run();
        }
    }

    private void pause() throws InterruptedException {
        Thread.sleep(random.nextLong(pace.toMillis() / 4, pace.toMillis() + 1));
    }
}
