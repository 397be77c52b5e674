package io.bucketpool.jdbc.internal.calls;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Errors and the others that hang on them. */
public final class Errors {
    /** A chain may be circular, or as long as a failed batch. */
    private static final int MOST_EXAMINED = 32;

    private Errors() {}

    /** Looks through causes and next exceptions too, where drivers hide what really happened. */
    public static boolean anyMatch(Throwable error, Predicate<SQLException> test) {
        List<Throwable> found = new ArrayList<>(List.of(error));
        for (int i = 0; i < found.size() && i < MOST_EXAMINED; i++) {
            addIfNew(found, found.get(i).getCause());
            if (found.get(i) instanceof SQLException sql) {
                if (test.test(sql)) {
                    return true;
                }
                addIfNew(found, sql.getNextException());
            }
        }
        return false;
    }

    /** Closes what a failure left half made, without letting a second failure hide the first. */
    public static void closeAfter(Throwable failure, AutoCloseable halfMade) {
        try {
            halfMade.close();
        } catch (Exception e) {
            failure.addSuppressed(e);
        }
    }

    /** The SQL state, or an empty string. */
    public static String state(SQLException error) {
        return Objects.toString(error.getSQLState(), "");
    }

    private static void addIfNew(List<Throwable> found, @Nullable Throwable error) {
        if (error != null && !found.contains(error)) {
            found.add(error);
        }
    }
}
