package io.bucketpool.jdbc.internal.physical;

import io.bucketpool.jdbc.internal.calls.DriverMethods;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import java.lang.reflect.Method;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What {@link DatabaseMetaData} says of a database and its driver, kept for those who ask after they have closed their
 * connection. The driver cannot be asked then, since it might send a query into the next borrower's transaction.
 */
public final class Descriptions {
    /** Drivers ask the database for these, or they depend on the session. */
    private static final Pattern LEFT_OUT =
            Pattern.compile("getMax.*|get.*Functions|getSQLKeywords|getDefaultTransactionIsolation|isReadOnly");

    private static final List<Method> QUESTIONS = Arrays.stream(DatabaseMetaData.class.getMethods())
            .filter(method -> method.getParameterCount() == 0)
            .filter(method -> method.getReturnType().isPrimitive() || method.getReturnType() == String.class)
            .filter(method -> !LEFT_OUT.matcher(method.getName()).matches())
            .toList();

    private static final int MOST_KEPT = 64;

    private final Map<Subject, Map<String, Object>> known = new ConcurrentHashMap<>();

    /** Connections that agree in these agree in the rest, so only the first is asked. */
    private record Subject(
            Optional<Object> url,
            Optional<Object> version,
            @Nullable String user) {}

    /** The answers by the names of their methods, for a new connection under autocommit. */
    Map<String, Object> of(DriverConnection link) throws SQLException {
        DatabaseMetaData metadata = link.connection().getMetaData();
        if (metadata == null) {
            return Map.of();
        }
        Subject subject =
                new Subject(ask(link, metadata::getURL), ask(link, metadata::getDatabaseProductVersion), link.user());
        Map<String, Object> answers = known.get(subject);
        if (answers == null) {
            answers = askAll(link, metadata);
            if (known.size() >= MOST_KEPT) {
                known.clear();
            }
            known.put(subject, answers);
        }
        return answers;
    }

    private static Map<String, Object> askAll(DriverConnection link, DatabaseMetaData metadata) throws SQLException {
        Map<String, Object> answers = new HashMap<>();
        for (Method question : QUESTIONS) {
            ask(link, () -> DriverMethods.call(question, metadata))
                    .ifPresent(answer -> answers.put(question.getName(), answer));
        }
        return Map.copyOf(answers);
    }

    /** Empty if the driver has no answer. Some report that as if the connection were lost, so the connection is asked. */
    private static Optional<Object> ask(DriverConnection link, Question question) throws SQLException {
        try {
            return Optional.ofNullable(question.ask());
        } catch (SQLException | RuntimeException | AbstractMethodError e) {
            if (link.connection().isClosed()) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private interface Question {
        @Nullable
        Object ask() throws SQLException;
    }
}
