package io.bucketpool.jdbc.internal.physical;

import static io.bucketpool.jdbc.internal.physical.Mode.AUTO_COMMIT;
import static io.bucketpool.jdbc.internal.physical.Mode.ISOLATION;
import static io.bucketpool.jdbc.internal.physical.Mode.READ_ONLY;
import static io.bucketpool.jdbc.internal.physical.Mode.value;

import io.bucketpool.jdbc.internal.session.ReadOnlyGuard;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * The {@linkplain Mode modes} that a borrower has asked for, kept apart from those that the session has. The difference is
 * sent by {@link #settle}, before anything else reaches the driver. So a switch that the next borrower undoes is never sent.
 *
 * <p>A switch is <i>deferred</i> like this only where the driver's setter could do nothing but succeed:
 *
 * <ul>
 *   <li>The connection is <i>quiet</i>: no transaction, statement or other call is open on it.
 *   <li>The session has accepted that value before.
 *   <li>The pool is <i>sure</i> of the session, since the borrower has done nothing that could change a mode unseen.
 * </ul>
 */
public final class Modes {
    /** What {@link #get} gives if the driver must be asked. */
    public static final int UNKNOWN = -1;

    private final Connection connection;
    private final ReadOnlyGuard readOnly;
    private final ReentrantLock lock = new ReentrantLock();

    // Guarded by the lock, or by the end of the borrow. The driver itself says what autocommit the session has.
    private final Values usual = new Values();
    private final Values asked = new Values();
    private final Values sent = new Values();

    /** For each mode, a bit for each value that the session has accepted. */
    private final Values accepted = new Values();

    /** False where every switch goes straight to the driver. */
    private boolean defers;

    /** Whether the server's configuration, which can be reloaded, decides the isolation of a new or a reset session. */
    private boolean isolationFloatsAtFirst;

    private boolean isolationFloats;

    private volatile boolean sure;
    private volatile boolean sawUnknownSql;

    /**
     * Whether a call must {@link #settle} first. Only this class writes it. A setter does so and then looks for other calls,
     * while a call counts itself as in flight and then reads it.
     */
    public volatile boolean pending;

    @SuppressWarnings("EnumOrdinal") // The numbers never leave this class.
    private static final class Values {
        private final int[] values = new int[Mode.values().length];

        int of(Mode mode) {
            return values[mode.ordinal()];
        }

        void set(Mode mode, int value) {
            values[mode.ordinal()] = value;
        }

        void copy(Values other) {
            System.arraycopy(other.values, 0, values, 0, values.length);
        }
    }

    Modes(Connection connection, ReadOnlyGuard readOnly) {
        this.connection = connection;
        this.readOnly = readOnly;
    }

    /** Takes the present modes, with this autocommit, for those that each borrower finds. */
    void startDeferring(boolean autoCommit, boolean isolationFloats) throws SQLException {
        usual.set(AUTO_COMMIT, value(autoCommit));
        usual.set(READ_ONLY, value(connection.isReadOnly()));
        usual.set(ISOLATION, connection.getTransactionIsolation());
        for (Mode mode : Mode.values()) {
            accept(mode, usual.of(mode));
        }
        asked.copy(usual);
        sent.copy(usual);
        this.isolationFloatsAtFirst = isolationFloats;
        this.isolationFloats = isolationFloats;
        defers = true;
        sure = true;
    }

    /** What the borrower has asked for, or {@link #UNKNOWN}. */
    int get(Mode mode) {
        if (!sure) {
            return UNKNOWN;
        }
        lock.lock();
        try {
            return floats(mode) ? UNKNOWN : asked.of(mode);
        } finally {
            lock.unlock();
        }
    }

    /** Notes a switch without sending it. False if the caller must settle, and then {@link #set} it. */
    boolean defer(Mode mode, int value, BooleanSupplier isQuiet) {
        if (!sure) {
            return false;
        }
        lock.lock();
        boolean before = pending;
        boolean deferred = false;
        try {
            pending = true;
            // A call that has ended meanwhile may have raised a doubt.
            deferred = hasAccepted(mode, value) && !floats(mode) && isQuiet.getAsBoolean() && sure;
            if (deferred) {
                asked.set(mode, value);
            }
            return deferred;
        } finally {
            pending = before || deferred;
            lock.unlock();
        }
    }

    /** Has the driver switch now, for a caller that has settled. */
    public void set(Mode mode, int value) throws SQLException {
        if (!defers) {
            callSetter(mode, value);
            return;
        }
        lock.lock();
        try {
            send(mode, value);
            asked.set(mode, value);
            isolationFloats &= mode != ISOLATION;
            if (sure && !hasAccepted(mode, value)) {
                // Some servers take a level and give another.
                if (mode != ISOLATION || connection.getTransactionIsolation() == value) {
                    accept(mode, value);
                } else {
                    doubt();
                }
            }
        } finally {
            lock.unlock();
        }
    }

    /** Sends what has been deferred. What fails stays pending, so nothing runs in a mode that was not asked for. */
    public void settle() throws SQLException {
        if (!pending) {
            return;
        }
        lock.lock();
        try {
            if (pending) {
                sendAllButAutoCommit();
                if (asked.of(AUTO_COMMIT) != value(connection.getAutoCommit())) {
                    send(AUTO_COMMIT, asked.of(AUTO_COMMIT));
                }
                pending = false;
            }
        } finally {
            lock.unlock();
        }
    }

    /** For a caller that has settled, and gives someone the driver's connection. The driver knows best until the return. */
    void doubt() {
        if (sure) {
            sure = false;
        }
    }

    /** As {@link #doubt}, but until the session is reset. */
    void noteUnknownSql() {
        if (goesOnDeferring()) {
            sure = false;
            sawUnknownSql = true;
        }
    }

    public boolean isSure() {
        return sure;
    }

    // The rest run between borrows.

    /** Takes the bits of the properties that the borrower has changed, and returns those that the caller must restore. */
    int forgetBorrower(int changed) {
        if (!defers) {
            return changed;
        }
        asked.copy(usual);
        if (sure) {
            return changed & ~(ConnectionProperty.READ_ONLY.bit() | ConnectionProperty.ISOLATION.bit());
        }
        int unusual = (isSent(READ_ONLY) ? 0 : ConnectionProperty.READ_ONLY.bit())
                | (isSent(ISOLATION) ? 0 : ConnectionProperty.ISOLATION.bit());
        sent.copy(usual);
        return changed | unusual;
    }

    /** This also comes before the pool's own SQL, which sees to autocommit itself. */
    void sendAllButAutoCommit() throws SQLException {
        if (!isSent(READ_ONLY)) {
            send(READ_ONLY, asked.of(READ_ONLY));
        }
        if (!isSent(ISOLATION)) {
            send(ISOLATION, asked.of(ISOLATION));
        }
    }

    void noteReset() {
        sawUnknownSql = false;
        isolationFloats = isolationFloatsAtFirst;
    }

    /** With no reset, what unknown SQL did stays for the life of the session. */
    boolean goesOnDeferring() {
        return defers && !sawUnknownSql;
    }

    /** Readies it for the next borrower. */
    void lendAgain() throws SQLException {
        defers = goesOnDeferring();
        if (sure != defers) {
            sure = defers;
        }
        boolean differs = defers
                && !(isSent(READ_ONLY)
                        && isSent(ISOLATION)
                        && usual.of(AUTO_COMMIT) == value(connection.getAutoCommit()));
        if (pending != differs) {
            pending = differs;
        }
    }

    private boolean isSent(Mode mode) {
        return sent.of(mode) == asked.of(mode);
    }

    private boolean floats(Mode mode) {
        return mode == ISOLATION && isolationFloats;
    }

    /** A setter that fails may have done half its work. */
    private void send(Mode mode, int value) throws SQLException {
        boolean done = false;
        try {
            callSetter(mode, value);
            done = true;
        } finally {
            sent.set(mode, done ? value : UNKNOWN);
            if (!done) {
                sure = false;
            }
        }
    }

    private void callSetter(Mode mode, int value) throws SQLException {
        switch (mode) {
            case AUTO_COMMIT -> connection.setAutoCommit(value != 0);
            case READ_ONLY -> {
                connection.setReadOnly(value != 0);
                readOnly.setMeant(value != 0);
            }
            case ISOLATION -> connection.setTransactionIsolation(value);
        }
    }

    private boolean hasAccepted(Mode mode, int value) {
        return (accepted.of(mode) & bit(value)) != 0;
    }

    private void accept(Mode mode, int value) {
        accepted.set(mode, accepted.of(mode) | bit(value));
    }

    /** A level that JDBC does not name has none, and so is never deferred. */
    private static int bit(int value) {
        return value >= 0 && value <= Connection.TRANSACTION_SERIALIZABLE ? 1 << value : 0;
    }
}
