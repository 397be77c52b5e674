package io.bucketpool.jdbc.internal.opening;

import static java.util.Objects.requireNonNull;

import io.bucketpool.internal.events.Events;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.transaction.RecoveryRights;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/** Warns, once, when one user's new connections cannot do what the settings ask. */
public final class LoginChecks {
    private final JdbcSettings settings;
    private final AtomicBoolean driverChecked;
    private final AtomicReference<String> missingRights = new AtomicReference<>("");

    public LoginChecks(JdbcSettings settings) {
        this(settings, new AtomicBoolean());
    }

    private LoginChecks(JdbcSettings settings, AtomicBoolean driverChecked) {
        this.settings = settings;
        this.driverChecked = driverChecked;
    }

    public LoginChecks forAnotherUser() {
        return new LoginChecks(settings, driverChecked);
    }

    /** What the user lacked for XA recovery at the latest connect, or an empty string. */
    public String missingRights() {
        return requireNonNull(missingRights.get());
    }

    public void check(DriverConnection link, Events events) throws SQLException {
        String missing = settings.isXa()
                ? RecoveryRights.missing(link.connection(), link.dialect().transactions, link.xaResource())
                : "";
        if (!missingRights.getAndSet(missing).equals(missing) && !missing.isEmpty()) {
            events.log(
                    Level.WARNING,
                    "User " + SafeText.value(String.valueOf(link.user()))
                            + " cannot recover XA branches, so a commit in two phases is refused. Grant it " + missing);
        }
        if (!driverChecked.getAndSet(true)
                && Boolean.TRUE.equals(settings.defaults().readOnly())
                && !link.connection().isReadOnly()) {
            events.log(
                    Level.WARNING,
                    "The driver ignores readOnly=true. The pool refuses SQL that plainly writes,"
                            + " but only the user's rights can stop a function or a procedure that does");
        }
    }
}
