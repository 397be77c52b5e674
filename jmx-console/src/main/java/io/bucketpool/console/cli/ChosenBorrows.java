package io.bucketpool.console.cli;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.bucketpool.PoolSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.console.remote.BorrowAction;
import io.bucketpool.console.remote.Failure;
import io.bucketpool.console.remote.Pool;
import io.bucketpool.console.words.CallerWords;
import io.bucketpool.internal.diagnosis.HeldGroup;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The arguments of {@code cancel} and {@code abort}. Ending one borrow may let others finish, so all are chosen first and then
 * named by their ids. A connection that goes to a new borrower meanwhile is spared.
 */
final class ChosenBorrows {
    @Parameters(paramLabel = "POOL", index = "0")
    String poolName = "";

    @Parameters(
            paramLabel = "CONNECTION",
            index = "1..*",
            arity = "0..*",
            description =
                    "17.4032 is one borrow, and a bare 17 is whoever has that connection now. One refusal does not stop the rest.")
    List<String> connections = new ArrayList<>();

    @Option(
            names = "--caller",
            paramLabel = "CALLER",
            description = "The borrows of one caller that callers names, or of all under a package, class or method.")
    @Nullable
    String caller;

    @Option(
            names = "--sql",
            paramLabel = "SQL",
            description =
                    "The borrows whose present or last statement this is, as status shows it. A part will do, if no other statement has it.")
    @Nullable
    String sql;

    void apply(BorrowAction action, ChosenServers servers, Dispatch dispatch) {
        if (connections.isEmpty() == (caller == null && sql == null)) {
            throw servers.mistake("Give either connections, or --caller, --sql or both");
        } else if ((caller != null && caller.isBlank()) || (sql != null && sql.isBlank())) {
            throw servers.mistake("--caller and --sql must not be empty");
        } else if (connections.isEmpty()) {
            dispatch.converse(poolName, (found, say) -> applyToGroup(action, found, say));
            return;
        }
        List<BorrowId> given =
                connections.stream().map(typed -> parse(typed, servers)).toList();
        Pool found = servers.server().pool(poolName);
        Map<BorrowId, BorrowId> held = HeldGroup.borrowsIn(found.read().snapshot()).stream()
                .map(slot -> BorrowId.parse(slot.borrowId()))
                .collect(toMap(id -> BorrowId.bare(id.connection()), id -> id));
        List<BorrowId> ids =
                given.stream().map(id -> held.getOrDefault(id, id)).distinct().toList();
        action.applyToEach(found, ids, dispatch::say);
    }

    private void applyToGroup(BorrowAction action, Pool pool, Consumer<String> say) {
        PoolSnapshot now = pool.read().snapshot();
        List<SlotSnapshot> group = HeldGroup.borrowsIn(now);
        if (caller != null) {
            List<String> borrows = pool.mbean().borrowsOf(caller);
            group = only(group, slot -> borrows.contains(slot.borrowId()));
            if (now.callers().untraced() > 0) {
                say.accept(CallerWords.untraced(now.callers()));
            }
        }
        if (sql != null) {
            group = withSql(group, plain(sql));
        }
        if (group.stream().noneMatch(action::appliesTo)) {
            throw new Failure(
                    Failure.Kind.REFUSED,
                    group.isEmpty()
                            ? "No borrow matches. The command holders lists each one's caller and SQL."
                            : "That matches " + Words.count(group.size(), "borrow")
                                    + ", but none is running a statement.");
        }
        action.applyToGroup(pool, group, say);
    }

    /** A part that several statements have is refused, since a slip such as {@code --sql select} would end them all. */
    private static List<SlotSnapshot> withSql(List<SlotSnapshot> holders, String wanted) {
        List<SlotSnapshot> whole = only(holders, slot -> plain(slot.sql()).equals(wanted));
        List<SlotSnapshot> found =
                whole.isEmpty() ? only(holders, slot -> plain(slot.sql()).contains(wanted)) : whole;
        List<String> statements =
                found.stream().map(SlotSnapshot::sql).distinct().toList();
        if (whole.isEmpty() && statements.size() > 1) {
            throw new Failure(
                    Failure.Kind.REFUSED,
                    "Nothing was done, since " + statements.size() + " statements have that text. Give more of one: "
                            + statements.stream().map(SafeText::value).collect(joining(" | ")));
        }
        return found;
    }

    /** A statement may have been copied from lines that {@link Wrap} broke. */
    private static String plain(String sql) {
        return sql.strip().replaceAll("\\s+", " ").replaceAll("([,;]) ", "$1").toLowerCase(Locale.ROOT);
    }

    private static List<SlotSnapshot> only(List<SlotSnapshot> slots, Predicate<SlotSnapshot> wanted) {
        return slots.stream().filter(wanted).toList();
    }

    @SuppressWarnings("UnusedException") // Its message says it all.
    private static BorrowId parse(String typed, ChosenServers servers) {
        try {
            return BorrowId.parse(typed);
        } catch (IllegalArgumentException e) {
            throw servers.mistake(String.valueOf(e.getMessage()));
        }
    }
}
