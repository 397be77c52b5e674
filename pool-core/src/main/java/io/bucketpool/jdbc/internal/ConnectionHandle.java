package io.bucketpool.jdbc.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.ShardingKey;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The connection that an application holds. */
public final class ConnectionHandle extends ConnectionDelegate {
    private static final VarHandle SESSION;

    static {
        try {
            SESSION = MethodHandles.lookup().findVarHandle(ConnectionHandle.class, "session", Session.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    /** Changes only on a shared session, to another or to null once closed. A plain session's gate says it all. */
    @SuppressWarnings("UnusedVariable") // Reached through SESSION, which spares each borrow a volatile write.
    private @Nullable Session session;

    ConnectionHandle(Session session) {
        this.session = session;
    }

    /** The session that this handle points at; null once it was closed on a shared one. */
    public @Nullable Session session() {
        return (Session) SESSION.getAcquire(this);
    }

    @Override
    public void close() {
        Session current = session();
        if (current != null) {
            current.closeHandle(this);
        }
    }

    /** A broken connection is not closed, or callers that ask before closing would leak it. */
    @Override
    public boolean isClosed() {
        Session current = session();
        return current == null || !current.isOpen();
    }

    @Override
    public void abort(@Nullable Executor executor) throws SQLException {
        if (executor == null) {
            throw new SQLException("abort needs an executor");
        }
        Session current = session();
        if (current != null && current.isOpen()) {
            current.lease().abort();
        }
        close();
    }

    @Override
    public boolean isValid(int seconds) throws SQLException {
        if (seconds < 0) {
            throw new SQLException("The timeout must not be negative, but is " + seconds);
        }
        try {
            return call(entered -> {
                boolean valid = entered.driver().isValid(seconds);
                if (!valid) {
                    entered.lease().markBroken();
                }
                return valid;
            });
        } catch (SQLException refused) {
            return false;
        }
    }

    /** Does nothing: the pool tells the driver where requests begin and end. */
    @Override
    public void beginRequest() {}

    /** Does nothing, like {@link #beginRequest}. */
    @Override
    public void endRequest() {}

    @Override
    public void commit() throws SQLException {
        run(entered -> {
            refuseIfEnlisted(entered, "commit()");
            entered.driver().commit();
        });
    }

    @Override
    public void rollback() throws SQLException {
        run(entered -> {
            refuseIfEnlisted(entered, "rollback()");
            entered.driver().rollback();
        });
    }

    @Override
    public void setAutoCommit(boolean autoCommit) throws SQLException {
        run(entered -> {
            if (autoCommit) {
                refuseIfEnlisted(entered, "setAutoCommit(true)");
            }
            entered.driver().setAutoCommit(autoCommit);
        });
    }

    @Override
    public void setReadOnly(boolean readOnly) throws SQLException {
        change(Trait.READ_ONLY, entered -> {
            entered.driver().setReadOnly(readOnly);
            entered.physical().setMeantReadOnly(readOnly);
        });
    }

    @Override
    public void setTransactionIsolation(int level) throws SQLException {
        change(Trait.ISOLATION, entered -> {
            if (!entered.isEnlisted() || !entered.physical().dialect().wouldCommitOnIsolation(entered.driver())) {
                entered.driver().setTransactionIsolation(level);
            } else if (level != entered.driver().getTransactionIsolation()) {
                refuseIfEnlisted(entered, "setTransactionIsolation, which would commit the work so far,");
            }
        });
    }

    @Override
    public void setCatalog(String catalog) throws SQLException {
        change(Trait.CATALOG, entered -> entered.driver().setCatalog(catalog));
    }

    @Override
    public void setSchema(String schema) throws SQLException {
        change(Trait.SCHEMA, entered -> entered.driver().setSchema(schema));
    }

    @Override
    public void setHoldability(int holdability) throws SQLException {
        change(Trait.HOLDABILITY, entered -> entered.driver().setHoldability(holdability));
    }

    @Override
    public void setNetworkTimeout(Executor executor, int millis) throws SQLException {
        // The driver gets a direct executor: on the caller's, the change could land after the reset.
        Executor direct = executor == null ? null : Runnable::run;
        change(Trait.NETWORK_TIMEOUT, entered -> entered.driver().setNetworkTimeout(direct, millis));
    }

    // Drivers keep and hand out these maps as they are, so only copies cross in either direction.

    @Override
    public Map<String, Class<?>> getTypeMap() throws SQLException {
        return call(entered -> Trait.copy(entered.driver().getTypeMap()));
    }

    @Override
    public void setTypeMap(Map<String, Class<?>> map) throws SQLException {
        change(Trait.TYPE_MAP, entered -> entered.driver().setTypeMap(map == null ? null : Trait.copy(map)));
    }

    @Override
    public Properties getClientInfo() throws SQLException {
        return call(entered -> Trait.copy(entered.driver().getClientInfo()));
    }

    @Override
    public void setClientInfo(Properties properties) throws SQLClientInfoException {
        changeClientInfo(entered -> entered.driver().setClientInfo(Trait.copy(properties)));
    }

    @Override
    public void setClientInfo(String name, String value) throws SQLClientInfoException {
        changeClientInfo(entered -> entered.driver().setClientInfo(name, value));
    }

    @Override
    public void setShardingKey(ShardingKey key) throws SQLException {
        change(Trait.SHARDING_KEY, entered -> entered.driver().setShardingKey(key));
    }

    @Override
    public void setShardingKey(ShardingKey key, ShardingKey superKey) throws SQLException {
        change(Trait.SHARDING_KEY, entered -> entered.driver().setShardingKey(key, superKey));
    }

    @Override
    public boolean setShardingKeyIfValid(ShardingKey key, int seconds) throws SQLException {
        return changeAndGet(Trait.SHARDING_KEY, entered -> entered.driver().setShardingKeyIfValid(key, seconds));
    }

    @Override
    public boolean setShardingKeyIfValid(ShardingKey key, ShardingKey superKey, int seconds) throws SQLException {
        return changeAndGet(
                Trait.SHARDING_KEY, entered -> entered.driver().setShardingKeyIfValid(key, superKey, seconds));
    }

    /** Not the driver's text, which may hold the URL and a password in it. */
    @Override
    public String toString() {
        Session current = session();
        return current == null || !current.isOpen()
                ? "Bucketpool connection, closed"
                : "Bucketpool connection " + current.lease().connectionId();
    }

    @Override
    Session enter() throws SQLException {
        requireSession().beforeCall(this);
        // Read again, because the hook may have moved this handle.
        Session current = requireSession();
        current.enter();
        return current;
    }

    @Override
    ConnectionHandle handle() {
        return this;
    }

    @Override
    Object target(Session entered) {
        return entered.driver();
    }

    boolean isOn(Session candidate) {
        return session() == candidate;
    }

    boolean detachFrom(Session expected) {
        return SESSION.compareAndSet(this, expected, (Session) null);
    }

    /** Returns the session that this handle left. */
    Session moveTo(Session next) throws SQLException {
        Session previous;
        do {
            previous = requireSession();
        } while (!SESSION.compareAndSet(this, previous, next));
        return previous;
    }

    private Session requireSession() throws SQLException {
        Session current = session();
        if (current == null) {
            throw Session.closed();
        }
        return current;
    }

    private void change(Trait trait, Action setter) throws SQLException {
        changeAndGet(trait, entered -> {
            setter.on(entered);
            return true;
        });
    }

    private boolean changeAndGet(Trait trait, Call<Boolean> setter) throws SQLException {
        return call(entered -> {
            // Marked first, since a setter that fails may have done half its work.
            entered.physical().changed(trait);
            boolean result = setter.on(entered);
            if (!entered.physical().canRestore(trait)) {
                entered.lease().retire();
            }
            return result;
        });
    }

    private void changeClientInfo(Action setter) throws SQLClientInfoException {
        try {
            change(Trait.CLIENT_INFO, setter);
        } catch (SQLClientInfoException e) {
            throw e;
        } catch (SQLException e) {
            throw new SQLClientInfoException(e.getMessage(), e.getSQLState(), e.getErrorCode(), Map.of(), e);
        }
    }

    private static void refuseIfEnlisted(Session entered, String call) throws SQLException {
        if (entered.isEnlisted()) {
            throw new SQLException(
                    call + " is refused: the connection is enlisted in a transaction that the server controls",
                    "2D000");
        }
    }
}
