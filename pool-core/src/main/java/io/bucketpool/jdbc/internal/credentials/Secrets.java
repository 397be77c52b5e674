package io.bucketpool.jdbc.internal.credentials;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Every secret that one pool has been given, and the means to keep them out of what it shows. */
public final class Secrets {
    public static final String MASK = "****";

    private static final int MOST_COPIED = 64;
    private static final int SHORTEST_LINE = 16;

    /** As many as there can be connects under way. */
    private static final int MOST_TEMPORARY = 1_024;

    private static final String NAME = "[\\w.-]*(?:password|passwd|passphrase|pwd|secret|token|credential|key)[\\w.-]*";

    /** These only say where a secret is or how to get it, and their values, such as "true", are in many a message. */
    private static final Pattern NO_SECRET =
            Pattern.compile("(?i).*(?:file|path|type|class|classname|callback|retrieval|keys|url)");

    private static final Pattern SECRET_NAME = Pattern.compile("(?i)" + NAME);

    /** Each has a name, which may be empty, and a value. */
    private static final List<Pattern> IN_URL = List.of(
            Pattern.compile("(?i)[?&](" + NAME + ")=([^&]*)"),
            Pattern.compile("(?i)[;:]\\s*(" + NAME + ")\\s*=\\s*\\{((?:[^}]|}})*+)}"),
            Pattern.compile("(?i)[;:]\\s*(" + NAME + ")\\s*=\\s*((?:\\\\;|[^;])*+)"),
            Pattern.compile("(?i)[(,](" + NAME + ")=([^,)]*)"),
            Pattern.compile("()//[^/:@?;]*:(?!\\d+[/;?,])(.*)@"),
            Pattern.compile("(?i)()^jdbc:oracle:\\w+:[^/@]+/\"?(.*?)\"?@(?!.*@)"),
            Pattern.compile("(?i)()^jdbc:oracle:\\w+:[^/@]+/([^\"@]+)@"));

    /** Longest first, so that one secret inside another leaves no remnant. */
    private final Set<String> known = new ConcurrentSkipListSet<>(
            Comparator.comparingInt(String::length).reversed().thenComparing(Comparator.naturalOrder()));

    @GuardedBy("this")
    private final Deque<String> temporary = new ArrayDeque<>();

    public Secrets(String url, Map<String, String> driverProperties, @Nullable String password) {
        add(password);
        driverProperties.forEach((name, value) -> {
            if (SECRET_NAME.matcher(name).matches() && !NO_SECRET.matcher(name).matches()) {
                add(value);
                // A message may quote one line of a key, or spell its line breaks otherwise.
                value.lines().filter(line -> line.length() >= SHORTEST_LINE).forEach(this::add);
            }
        });
        for (Pattern pattern : IN_URL) {
            pattern.matcher(url)
                    .results()
                    .filter(match -> !NO_SECRET.matcher(match.group(1)).matches())
                    .forEach(match -> {
                        add(match.group(2));
                        add(decode(match.group(2)));
                    });
        }
    }

    public void add(@Nullable String secret) {
        if (secret != null && !secret.isBlank()) {
            known.add(secret);
            known.add(URLEncoder.encode(secret, UTF_8));
        }
    }

    /** For a password that was read for one connect. Only the latest are kept, since each token of a cloud is new. */
    public synchronized void addTemporary(@Nullable String secret) {
        if (secret != null && !known.contains(secret) && !secret.isBlank()) {
            add(secret);
            temporary.addLast(secret);
            if (temporary.size() > MOST_TEMPORARY) {
                String old = temporary.removeFirst();
                known.remove(old);
                known.remove(URLEncoder.encode(old, UTF_8));
            }
        }
    }

    public String scrub(String text) {
        String result = text;
        for (String secret : known) {
            result = result.replace(secret, MASK);
        }
        return result;
    }

    /** The error itself if it is clean; otherwise a copy of it and all that hangs on it, without the secrets. */
    public SQLException scrub(SQLException error) {
        return isRevealing(error) ? copy(error, identitySet()) : error;
    }

    /** As {@link #scrub(SQLException)}, for an error of any kind. */
    public Exception scrubAny(Throwable error) {
        return error instanceof Exception exception && !isRevealing(error) ? exception : copy(error, identitySet());
    }

    private boolean isRevealing(Throwable error) {
        Set<Throwable> seen = identitySet();
        List<Throwable> pending = new ArrayList<>(List.of(error));
        while (!pending.isEmpty()) {
            Throwable next = pending.remove(pending.size() - 1);
            if (next == null || !seen.add(next)) {
                continue;
            }
            String text = next + "\n" + next.getMessage();
            if (known.stream().anyMatch(text::contains)) {
                return true;
            }
            pending.add(next.getCause());
            Collections.addAll(pending, next.getSuppressed());
            if (next instanceof SQLException sql) {
                pending.add(sql.getNextException());
            }
        }
        return false;
    }

    /** A message cannot be changed, so the copy is an SQLException that names the class of the original. */
    private SQLException copy(Throwable error, Set<Throwable> seen) {
        seen.add(error);
        String message = scrub(error.toString());
        SQLException copy = error instanceof SQLException sql
                ? new SQLException(message, sql.getSQLState(), sql.getErrorCode())
                : new SQLException(message);
        copy.setStackTrace(error.getStackTrace());
        Throwable cause = error.getCause();
        if (cause != null && isWanted(cause, seen)) {
            copy.initCause(copy(cause, seen));
        }
        SQLException next = error instanceof SQLException sql ? sql.getNextException() : null;
        if (next != null && isWanted(next, seen)) {
            copy.setNextException(copy(next, seen));
        }
        for (Throwable suppressed : error.getSuppressed()) {
            if (isWanted(suppressed, seen)) {
                copy.addSuppressed(copy(suppressed, seen));
            }
        }
        return copy;
    }

    private static boolean isWanted(Throwable error, Set<Throwable> seen) {
        return seen.size() < MOST_COPIED && !seen.contains(error);
    }

    private static Set<Throwable> identitySet() {
        return Collections.newSetFromMap(new IdentityHashMap<>());
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException notEncoded) {
            return text;
        }
    }
}
