package io.bucketpool.it.app;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.Status;
import jakarta.transaction.UserTransaction;
import java.io.IOException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import javax.sql.DataSource;

/** Does the application's work for tests that must outlive the server. A request is {@code /desk/WHAT/ARGUMENT...}. */
@WebServlet("/desk/*")
public class Desk extends HttpServlet {
    private static final long serialVersionUID = 1L;

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try {
            response.getWriter().print(answer(request.getPathInfo().substring(1).split("/")));
        } catch (Exception e) {
            response.setStatus(500);
            e.printStackTrace(response.getWriter());
        }
    }

    private static Object answer(String[] words) throws Exception {
        return switch (words[0]) {
            case "query" -> Notes.query(Jndi.pool(words[1]), "SELECT current_database()");
            case "injected" -> Jndi.clerk().injectedDatabase();
            case "write" -> inTransaction(() -> write(words[1], words[2]));
            case "sleep" -> sleepOnTwo(Jndi.pool(words[1]), words[2]);
            case "fill" -> fill(Jndi.pool(words[1]), Integer.parseInt(words[2]));
            case "persist" -> persist(words[1]);
            case "transfer" -> inTransaction(Desk::transfer);
            case "note-both" -> inTransaction(() -> noteBoth(words[1], words[2], "both"));
            case "note-each" -> inTransaction(() -> noteBoth(words[1], words[2], words[3] + UUID.randomUUID()));
            case "measure" ->
                new Stopwatch(Jndi.pool(words[1]), Stopwatch.Work.valueOf(words[2]))
                        .perSecond(Integer.parseInt(words[3]), Long.parseLong(words[4]));
            case "halt" -> System.setProperty("halt." + words[1], words[2]);
            case "payara-log" -> payaraLog().size();
            default -> throw new IllegalArgumentException(words[0]);
        };
    }

    private static Object write(String pool, String text) throws Exception {
        Notes.add(Jndi.pool(pool), text);
        return Notes.query(Jndi.pool(pool), "SELECT pg_sleep(0.005)");
    }

    private static Object noteBoth(String first, String second, String text) throws SQLException {
        Notes.add(Jndi.pool(first), text);
        Notes.add(Jndi.pool(second), text);
        return "noted";
    }

    /** Holds so many connections at once, and returns how many of them work. */
    private static int fill(DataSource source, int connections) throws SQLException {
        if (connections == 0) {
            return 0;
        }
        try (Connection connection = source.getConnection()) {
            return fill(source, connections - 1) + Integer.parseInt(Notes.query(connection, "SELECT 1"));
        }
    }

    /** Holds two connections, so that a server's few threads can ask for many. */
    private static String sleepOnTwo(DataSource source, String millis) throws SQLException {
        try (Connection first = source.getConnection()) {
            return Notes.query(first, "SELECT 1") + Notes.query(source, "SELECT pg_sleep(?::int / 1e3)", millis);
        }
    }

    private static boolean persist(String text) {
        Jndi.clerk().persist(text);
        return Jndi.clerk().isPersisted(text);
    }

    /** Always east first, so that no deadlock spans the two databases. */
    private static int transfer() throws Exception {
        int amount = ThreadLocalRandom.current().nextInt(1, 100);
        change("east", -amount);
        change("west", amount);
        return amount;
    }

    private static void change(String pool, int amount) throws Exception {
        Notes.query(
                Jndi.pool(pool),
                "UPDATE account SET balance = balance + ?::int WHERE id = ?::int RETURNING balance",
                String.valueOf(amount),
                String.valueOf(ThreadLocalRandom.current().nextInt(100)));
    }

    private static Object inTransaction(Callable<Object> work) throws Exception {
        UserTransaction transaction = Jndi.transaction();
        transaction.begin();
        try {
            Object result = work.call();
            transaction.commit();
            return result;
        } finally {
            if (transaction.getStatus() != Status.STATUS_NO_TRANSACTION) {
                transaction.rollback();
            }
        }
    }

    private static Map<?, ?> payaraLog() throws ReflectiveOperationException {
        Method unfinished = Class.forName("com.sun.jts.jta.TransactionManagerImpl")
                .getClassLoader()
                .loadClass("com.sun.jts.CosTransactions.RecoveryManager")
                .getDeclaredMethod("getCoordsByGlobalTID");
        unfinished.setAccessible(true);
        return (Map<?, ?>) unfinished.invoke(null);
    }
}
