package io.bucketpool.jdbc.internal.dialect;

import java.util.regex.Pattern;

/** What the first words of a statement show, without parsing it. */
final class SqlKinds {
    /** One comment may come first, as frameworks add. MySQL runs what is in one that starts with an exclamation mark. */
    private static final Pattern QUERY_OR_CHANGE = Pattern.compile(
            "(?i)\\s*+(?:/\\*(?![!M])[^*]*+\\*/)?[\\s(]*+(?:SELECT|INSERT|UPDATE|DELETE|MERGE|REPLACE|WITH|VALUES|SHOW)\\b[^;]*+;?\\s*+");

    private SqlKinds() {}

    static boolean isOneQueryOrChange(String sql) {
        return QUERY_OR_CHANGE.matcher(sql).matches();
    }
}
