package io.bucketpool.console.tab;

import io.bucketpool.console.remote.Failure;
import io.bucketpool.console.remote.Pool;
import io.bucketpool.internal.text.SafeText;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.swing.BorderFactory;
import javax.swing.JButton;
import javax.swing.JTextArea;
import org.jspecify.annotations.Nullable;

/** What every button shares: whether it may act now, on which pool, and the line where the outcome shows. */
final class Controls {
    final JTextArea outcome = Widgets.paragraph();

    private final BackgroundCalls calls;
    private final Dialogs dialogs;
    private final List<Runnable> enablers = new ArrayList<>();
    private @Nullable String pool;
    private boolean readOnly;

    Controls(BackgroundCalls calls, Dialogs dialogs) {
        this.calls = calls;
        this.dialogs = dialogs;
        outcome.setName("outcome");
        outcome.setVisible(false);
        outcome.setBorder(BorderFactory.createEmptyBorder(4, 8, 4, 8));
    }

    /** A button that is enabled while there is a pool, the user may change it, and the condition holds. */
    JButton button(String text, BooleanSupplier condition, Runnable action) {
        JButton button = Widgets.button(text, action);
        button.setEnabled(false);
        enablers.add(() -> button.setEnabled(mayAct() && condition.getAsBoolean()));
        return button;
    }

    boolean mayAct() {
        return pool != null && !readOnly;
    }

    /** Null while no pool can be reached. */
    void aimAt(@Nullable String pool) {
        this.pool = pool;
        update();
    }

    /** After a lost connection, the server may grant other rights. */
    void forgetRights() {
        readOnly = false;
    }

    void update() {
        enablers.forEach(Runnable::run);
    }

    void run(String verb, Function<Pool, String> operation) {
        run(verb, operation, () -> {}, failure -> {});
    }

    void run(String verb, Function<Pool, String> operation, Runnable done, Consumer<Failure> refused) {
        say(verb + "…", false);
        ask(
                operation,
                report -> {
                    say(report, false);
                    calls.refreshNow();
                    done.run();
                },
                failure -> {
                    if (!readOnly) {
                        say(verb + " failed: " + failure.getMessage(), true);
                    }
                    refused.accept(failure);
                });
    }

    void confirmAndRun(String verb, String question, Function<Pool, String> operation) {
        if (dialogs.confirm(outcome.getParent(), verb, question)) {
            run(verb, operation);
        }
    }

    void rotateCredentials() {
        dialogs.credentials(
                        outcome.getParent(),
                        "Pool " + pool + " will test these, and then replace all its connections."
                                + " If the test fails, nothing changes.")
                .ifPresent(typed -> run(
                        "Rotate",
                        found -> found.rotateCredentials(typed.getUserName(), new String(typed.getPassword()))));
    }

    void limitCaller(List<String> methods, int offered) {
        dialogs.limit(
                        outcome.getParent(),
                        "The caller's present work goes on, and its borrows past the limit wait. 0 removes the limit."
                                + " It is only live until you save the settings.",
                        methods,
                        offered)
                .ifPresent(limit -> {
                    if (limit.most().matches("[0-9]{1,9}")) {
                        run("Limit", found -> found.mbean().limitCaller(limit.code(), Integer.parseInt(limit.most())));
                    } else {
                        say(
                                "Limit failed: '" + SafeText.value(limit.most()) + "' is not a number of connections.",
                                true);
                    }
                });
    }

    /** For an answer of many lines. */
    void askAndShow(String title, Function<Pool, String> question) {
        ask(question, answer -> dialogs.show(outcome.getParent(), SafeText.value(title), answer), failure -> {});
    }

    /** Like {@link #run}, and silent unless the user turns out to have no right to ask. */
    void ask(Function<Pool, String> operation, Consumer<String> done, Consumer<Failure> refused) {
        Consumer<Failure> noted = failure -> {
            if (failure.kind() == Failure.Kind.DENIED) {
                readOnly = true;
                say("This user may only read, so the controls are off. The server said: " + failure.getMessage(), true);
                update();
            }
            refused.accept(failure);
        };
        if (pool == null) {
            noted.accept(new Failure(Failure.Kind.UNREACHABLE, "the pool cannot be reached"));
        } else {
            calls.ask(pool, operation, done, noted);
        }
    }

    private void say(String text, boolean bad) {
        outcome.setForeground(bad ? Widgets.RED : Widgets.INK);
        outcome.setFont(bad ? Widgets.BOLD : Widgets.PLAIN);
        outcome.setText(text);
        outcome.setVisible(true);
    }
}
