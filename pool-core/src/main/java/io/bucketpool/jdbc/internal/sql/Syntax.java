package io.bucketpool.jdbc.internal.sql;

import static io.bucketpool.jdbc.internal.sql.Trait.LASTS;
import static io.bucketpool.jdbc.internal.sql.Trait.LOCKS;
import static io.bucketpool.jdbc.internal.sql.Trait.LOCKS_TABLES;
import static io.bucketpool.jdbc.internal.sql.Trait.MAKES_TEMPORARY;
import static io.bucketpool.jdbc.internal.sql.Trait.OUTDATES_CACHE;
import static io.bucketpool.jdbc.internal.sql.Trait.SETS;
import static io.bucketpool.jdbc.internal.sql.Trait.UNLOCKS_TABLES;

import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What the pool knows of one database's SQL. Each pattern is looked for in a statement's {@linkplain Lexer tokens}, with
 * a space before and after each.
 *
 * <p>The first three know which SQL is harmless, and any other may change the session. The rest know only what plainly does.
 */
@SuppressWarnings("ImmutableEnumChecker") // The collections are unmodifiable.
public enum Syntax {
    POSTGRESQL(
            HarmlessNames.POSTGRESQL,
            "set (local|transaction|constraints)(?! \\.)|lock|notify|truncate|declare(?!.* with hold )|fetch|move",
            Map.of(
                    SETS,
                    "^ (set|reset|discard|listen|prepare(?! transaction)) |^(?=.* set_config )(?=.* , false \\) )",
                    MAKES_TEMPORARY,
                    " (create( or replace)?|into) (global |local )?temp(orary)? | \"?pg_temp \\. ",
                    OUTDATES_CACHE,
                    "^ (deallocate|set (session )?(schema|\"?search_path)) ",
                    LOCKS,
                    " \"?pg_(try_)?advisory_lock(_shared)? \\( ",
                    LASTS,
                    "^ load | \"?dblink_connect(_u)? \\( ")),

    /** MariaDB and MySQL. */
    MYSQL(
            HarmlessNames.MYSQL,
            "truncate",
            Map.of(
                    SETS, "^ (set|use) ",
                    MAKES_TEMPORARY, "^ create (or replace )?temporary ",
                    LOCKS, " get_lock \\( ",
                    LOCKS_TABLES, "^ (/\\*! )?(lock tables?|flush .* (read lock|for export)) ",
                    UNLOCKS_TABLES, "^ (/\\*! )?unlock tables? ",
                    LASTS, "^ set resource group ")),

    H2(
            HarmlessNames.H2,
            "call|truncate",
            Map.of(
                    SETS,
                    "^ (set|use) ",
                    MAKES_TEMPORARY,
                    "^ create (cached |memory )?local temp(orary)? ",
                    LASTS,
                    "^ (prepare(?! commit)|runscript|set (throttle|lazy_query_execution|exclusive)) ")),

    ORACLE("^ set role | alter session | create private temporary table "
            + "| dbms_session \\. (set|clear|switch)_| dbms_lock \\. request "),

    /** Its statements need no semicolon between them, and the SET of an UPDATE is followed by an assignment. */
    SQL_SERVER(
            " (use(?! hint| plan)|setuser|exec(ute)? as|sp_set_session_context|sp_setapprole|open (symmetric|master) key) "
                    + "| set (?!null |default )[a-z_]+ (?![.,=(]|[-+*/%&|^] =)| (create table|(?<!insert |merge )into) # "),

    DB2("^ set (?!integrity )| declare global temporary table "),

    UNKNOWN(Set.of(), "", Map.of());

    /** The words that may stand before an opening parenthesis in harmless SQL. Empty if those are not known. */
    final Set<String> harmlessNames;

    /** The statements that are as harmless as a query is, apart from those that every database has. */
    final Pattern harmlessCommand;

    final Map<Trait, Pattern> signs;

    /** For a database whose sessions are replaced, and not reset. */
    Syntax(String plainChange) {
        this(Set.of(), "", Map.of(LASTS, plainChange));
    }

    Syntax(Set<String> harmlessNames, String harmlessCommands, Map<Trait, String> signs) {
        this.harmlessNames = harmlessNames;
        this.harmlessCommand = Pattern.compile("^ (" + harmlessCommands + ") ");
        this.signs = signs.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, sign -> Pattern.compile(sign.getValue())));
    }

    public boolean knowsHarmlessSql() {
        return !harmlessNames.isEmpty();
    }
}
