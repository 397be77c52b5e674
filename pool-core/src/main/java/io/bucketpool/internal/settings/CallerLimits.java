package io.bucketpool.internal.settings;

import static java.util.stream.Collectors.joining;

import io.bucketpool.internal.text.Refusal;
import io.bucketpool.internal.text.SafeText;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The value of {@code callerLimits}.
 *
 * @param entries the most connections for the borrows made under each package, class or method, in the order given
 */
public record CallerLimits(Map<String, Integer> entries) {
    public static final String ALLOWED = "none, or entries such as com.shop.ReportResource:4, separated by semicolons";

    private static final int MOST_ENTRIES = 64;
    private static final int MOST_CONNECTIONS = 65_536;
    private static final Pattern ENTRY = Pattern.compile("(.+?)\\h*[:=]\\h*([0-9]{1,9})");
    private static final Pattern CODE = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*+(?:\\.[\\p{L}\\p{N}_]++)*+");

    /** Reads the setting, or refuses it and names the entry that is wrong. */
    public static CallerLimits parse(String text) {
        CallerLimits limits = new CallerLimits(Map.of());
        if (text.strip().equalsIgnoreCase("none")) {
            return limits;
        }
        for (String typed :
                text.lines().flatMap(Pattern.compile("[;,]")::splitAsStream).toList()) {
            if (typed.isBlank()) {
                continue;
            }
            Matcher entry = ENTRY.matcher(typed.strip());
            if (typed.length() > 2 * SafeText.LONGEST_VALUE || !entry.matches()) {
                throw refusal(typed.strip(), "it must be " + ALLOWED);
            }
            int most = Integer.parseInt(entry.group(2));
            if (most == 0) {
                throw refusal(typed.strip(), "a limit is at least 1; leave the entry out to have none");
            }
            if (limits.entries.containsKey(code(entry.group(1)))) {
                throw refusal(typed.strip(), "that code is listed twice");
            }
            limits = limits.with(entry.group(1), most);
        }
        return limits;
    }

    /** A package, class or method in its usual spelling. It may be typed as in an import, a stack trace or an IDE. */
    public static String code(String typed) {
        String code = typed.strip().replaceFirst("(\\.\\*\\*?|\\(\\))$", "").replaceAll("::|[#$]", ".");
        if (code.length() > SafeText.LONGEST_VALUE || !CODE.matcher(code).matches()) {
            throw refusal(typed, "it must name one package, class or method, such as com.shop.ReportResource.monthly");
        }
        return code;
    }

    /** These with one entry changed. 0 removes it. */
    public CallerLimits with(String typed, int most) {
        Map<String, Integer> next = new LinkedHashMap<>(entries);
        if (most < 0 || most > MOST_CONNECTIONS) {
            throw refusal(typed + ":" + most, "a limit is from 1 to " + MOST_CONNECTIONS);
        } else if (most == 0) {
            next.remove(code(typed));
        } else {
            next.put(code(typed), most);
        }
        if (next.size() > MOST_ENTRIES) {
            throw refusal(typed + ":" + most, "there can be at most " + MOST_ENTRIES + " entries");
        }
        return new CallerLimits(Collections.unmodifiableMap(next));
    }

    public int most(String code) {
        return entries.getOrDefault(code, Integer.MAX_VALUE);
    }

    public boolean isEmpty() {
        return entries.isEmpty();
    }

    /** As {@link #parse} takes it. */
    @Override
    public String toString() {
        return isEmpty()
                ? "none"
                : entries.keySet().stream().map(code -> code + ":" + most(code)).collect(joining(";"));
    }

    private static IllegalArgumentException refusal(String typed, String reason) {
        return Refusal.of("callerLimits", typed, reason);
    }
}
