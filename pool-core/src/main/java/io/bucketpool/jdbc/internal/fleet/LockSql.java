package io.bucketpool.jdbc.internal.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.bucketpool.jdbc.internal.dialect.Dialect;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/**
 * The SQL of a database's session locks. A lock has a key and a number, both of them 0 or more, and no user's text goes
 * into the SQL. Members of different releases meet in one fleet, so the locks' names are for good.
 */
public enum LockSql {
    /** Advisory locks, which belong to one database. */
    POSTGRESQL {
        @Override
        public String holders(int key, int first, int count) {
            return "SELECT objid::int8, pid FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2 AND granted AND classid = "
                    + key
                    + " AND objid::int8 BETWEEN " + first + " AND " + (first + count - 1L)
                    + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
        }

        /** Those who ask at once share the lock, and only until the statement ends. */
        @Override
        String isAnothersAndSession(int key) {
            return "NOT pg_try_advisory_xact_lock_shared(" + key + ", n), pg_backend_pid()";
        }

        @Override
        String take(int key) {
            return "pg_try_advisory_lock(" + key + ", n)";
        }

        @Override
        String release(int key) {
            return "pg_advisory_unlock(" + key + ", n)";
        }

        @Override
        String end(long session) {
            return "SELECT pg_terminate_backend(" + session + ")";
        }
    },

    /** Named locks, which belong to the whole server, and so have the database in their names. They cannot be listed. */
    MYSQL {
        /** Two lists of digits make the numbers, since a recursive query may have only a thousand rows. */
        @Override
        public String holders(int key, int first, int count) {
            int base = (int) Math.ceil(Math.sqrt(count));
            String digits = table(IntStream.range(0, base).boxed().toList());
            String holder = "IS_USED_LOCK(" + name(key) + ")";
            return "SELECT n, " + holder + " FROM (SELECT " + first + " + a.n * " + base + " + b.n AS n FROM " + digits
                    + " a, " + digits + " b) t WHERE n < " + ((long) first + count) + " AND " + holder + " IS NOT NULL";
        }

        @Override
        String isAnothersAndSession(int key) {
            return "IS_USED_LOCK(" + name(key) + ") <> CONNECTION_ID(), CONNECTION_ID()";
        }

        @Override
        String take(int key) {
            return "GET_LOCK(" + name(key) + ", 0)";
        }

        @Override
        String release(int key) {
            return "RELEASE_LOCK(" + name(key) + ")";
        }

        @Override
        String end(long session) {
            return "KILL " + session;
        }

        private String name(int key) {
            return "CONCAT('bucketpool:', CRC32(IFNULL(DATABASE(), '')), ':" + key + ":', n)";
        }
    };

    /** None if the database has no session locks. */
    public static Optional<LockSql> of(Dialect dialect) {
        return switch (dialect.protocol) {
            case POSTGRESQL -> Optional.of(POSTGRESQL);
            case MARIADB, MYSQL -> Optional.of(MYSQL);
            default -> Optional.empty();
        };
    }

    /** The key of a {@code sharedLimitName}. */
    public static int keyOf(String name) {
        CRC32 sum = new CRC32();
        sum.update(name.getBytes(UTF_8));
        return (int) (sum.getValue() >>> 1);
    }

    /** Gives the number and the session of each lock in a range that is held. */
    public abstract String holders(int key, int first, int count);

    /** Gives each number, whether another session holds it, and this session's id. */
    final String heldByOthers(int key, List<Integer> numbers) {
        return "SELECT n, " + isAnothersAndSession(key) + " FROM " + table(numbers) + " t";
    }

    /** Gives each number, and whether it was taken. */
    public final String take(int key, List<Integer> numbers) {
        return "SELECT n, " + take(key) + " FROM " + table(numbers) + " t";
    }

    final String release(int key, List<Integer> numbers) {
        return "SELECT n, " + release(key) + " FROM " + table(numbers) + " t";
    }

    /** Ends another session of the same user. */
    abstract String end(long session);

    abstract String isAnothersAndSession(int key);

    abstract String take(int key);

    abstract String release(int key);

    static String table(List<Integer> numbers) {
        return numbers.stream().map(number -> "SELECT " + number + " AS n").collect(joining(" UNION ALL ", "(", ")"));
    }
}
