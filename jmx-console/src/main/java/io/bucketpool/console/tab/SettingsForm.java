package io.bucketpool.console.tab;

import static java.util.stream.Collectors.joining;

import io.bucketpool.console.remote.Failure;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.remote.SettingReading;
import java.awt.BorderLayout;
import java.awt.Dimension;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.swing.BorderFactory;
import javax.swing.JButton;
import javax.swing.JPanel;
import javax.swing.JTabbedPane;
import javax.swing.JTextArea;
import javax.swing.Timer;

/** The live settings, on a page for each group. The pool itself previews the edits, so the form holds no copy of its rules. */
final class SettingsForm {
    private static final int PAUSE_IN_TYPING_MILLIS = 250;
    private static final String HINT =
            "Edit any settings to see the effect. They apply as one, and Save keeps them over a restart.";

    private final Controls controls;
    private final Map<String, SettingField> fields = new LinkedHashMap<>();
    private final Map<String, Column> groups = new LinkedHashMap<>();
    private final JTabbedPane pages = Widgets.literal(new JTabbedPane(JTabbedPane.LEFT));
    private final JTextArea effect = Widgets.paragraph();
    private final Timer typing = new Timer(PAUSE_IN_TYPING_MILLIS, event -> preview());
    private final JButton revert = Widgets.button("Revert", this::revert);
    private final JPanel panel;
    private List<SettingReading> settings = List.of();
    private String tuningProblem = "";

    /** The changes whose effect is on show. Only those can be applied. */
    private String previewed = "";

    SettingsForm(Controls controls) {
        this.controls = controls;
        typing.setRepeats(false);
        effect.setName("effect");
        effect.setBorder(BorderFactory.createEmptyBorder(4, 6, 0, 6));
        JButton apply =
                controls.button("Apply", () -> !previewed.isEmpty() && previewed.equals(changes()), this::apply);
        JButton save = controls.button(
                "Save",
                () -> changes().isEmpty() && settings.stream().anyMatch(SettingReading::onlyLive),
                () -> controls.run("Save", pool -> pool.mbean().save()));
        JButton forget = controls.button(
                "Forget…",
                () -> !tuningProblem.isEmpty() || settings.stream().anyMatch(setting -> setting.saved() != null),
                () -> controls.confirmAndRun(
                        "Forget",
                        "Drop the saved settings? The next start will use the configured ones.",
                        pool -> pool.mbean().forget()));
        JPanel side = Widgets.stack(new Column(effect).scrolling(), Widgets.row(apply, revert, save, forget));
        side.setPreferredSize(new Dimension(300, 0));
        panel = new JPanel(new BorderLayout(6, 0));
        panel.add(pages);
        panel.add(side, BorderLayout.EAST);
        panel.setMinimumSize(new Dimension(280, 100));
        preview();
    }

    JPanel panel() {
        return panel;
    }

    void show(Reading latest) {
        boolean moved =
                !latest.settings().equals(settings) || !latest.tuningProblem().equals(tuningProblem);
        settings = latest.settings();
        tuningProblem = latest.tuningProblem();
        for (SettingReading setting : settings) {
            SettingField field = fields.computeIfAbsent(setting.name(), name -> add(setting));
            field.follow(setting);
            field.setEnabled(controls.mayAct());
        }
        if (moved) {
            preview();
        }
    }

    /** Edits are for one pool, and must not follow the operator to the next. */
    void clear() {
        fields.clear();
        settings = List.of();
        tuningProblem = "";
        groups.clear();
        pages.removeAll();
        panel.revalidate();
        panel.repaint();
        preview();
    }

    private SettingField add(SettingReading setting) {
        SettingField field = new SettingField(setting, () -> {
            typing.restart();
            markEdits();
            controls.update();
        });
        groups.computeIfAbsent(field.group(), this::addPage).add(field.panel());
        panel.revalidate();
        return field;
    }

    private Column addPage(String group) {
        Column page = new Column();
        page.setBorder(BorderFactory.createEmptyBorder(4, 0, 4, 0));
        pages.addTab(group, page.scrolling());
        return page;
    }

    /** Apply takes the edits of every page, so none may be out of sight unmarked. */
    private void markEdits() {
        int index = 0;
        for (String group : groups.keySet()) {
            boolean edited = fields.values().stream()
                    .anyMatch(field -> field.isEdited() && field.group().equals(group));
            pages.setTitleAt(index++, edited ? group + " *" : group);
        }
    }

    private String changes() {
        return fields.values().stream()
                .filter(SettingField::isEdited)
                .map(SettingField::change)
                .collect(joining(" "));
    }

    private void preview() {
        String changes = changes();
        revert.setEnabled(!changes.isEmpty());
        if (changes.isEmpty()) {
            accept(changes, tuningProblem.isEmpty() ? HINT : tuningProblem);
        } else {
            controls.ask(
                    pool -> pool.mbean().preview(changes),
                    report -> accept(changes, report),
                    failure -> refuse(changes, failure));
        }
    }

    private void accept(String changes, String report) {
        if (changes.equals(changes())) {
            fields.values().forEach(field -> field.claim(""));
            conclude(changes, report);
        }
    }

    private void refuse(String changes, Failure failure) {
        if (changes.equals(changes())) {
            String text = failure.getMessage();
            for (SettingField field : fields.values()) {
                if (field.claim(failure.getMessage())) {
                    text = "Refused, as shown under " + field.group() + ". Nothing has changed.";
                }
            }
            conclude("", text);
        }
    }

    private void conclude(String applicable, String text) {
        previewed = applicable;
        markEdits();
        effect.setText(text);
        effect.setForeground(applicable.isEmpty() ? Widgets.FAINT : Widgets.INK);
        panel.revalidate();
        controls.update();
    }

    private void apply() {
        String changes = previewed;
        controls.run(
                "Apply",
                pool -> pool.mbean().configure(changes),
                () -> {
                    if (changes.equals(changes())) {
                        revert();
                    }
                },
                failure -> refuse(changes, failure));
    }

    private void revert() {
        fields.values().forEach(SettingField::revert);
        preview();
    }
}
