package io.bucketpool.internal.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.bucketpool.internal.text.SafeText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.stream.Stream;

/** A history as text, which is both its file and its MBean's attribute. CONTRIBUTING.md describes it. */
public final class HistoryFormat {
    private static final String MARK = "bucketpool-history";
    private static final int FORMAT = 1;
    private static final int LARGEST = 8 << 20;

    private HistoryFormat() {}

    public static String write(PoolHistory history) {
        return line(Stream.of(MARK, FORMAT, history.pool())) + lines(history.entries());
    }

    /** What to add to the end of a file for these records. */
    public static String lines(List<Entry> entries) {
        return entries.stream().map(entry -> line(fields(entry))).collect(joining());
    }

    /** A failure never repeats the content, since the path may be some other file's. */
    public static PoolHistory read(Path file) throws IOException {
        if (Files.size(file) > LARGEST || !Files.isRegularFile(file)) {
            throw new IOException("it is not a file of at most 8 MiB");
        }
        return parse(new String(Files.readAllBytes(file), UTF_8));
    }

    /** Lines that are cut short or damaged are left out, and the rest count. */
    public static PoolHistory parse(String text) throws IOException {
        List<String> lines =
                text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
        String[] header = lines.isEmpty() ? new String[0] : lines.get(0).split("\t", -1);
        if (header.length < 2 || !header[0].equals(MARK) || !header[1].matches("[1-9][0-9]{0,8}")) {
            throw new IOException("it is not the history of a pool");
        } else if (Integer.parseInt(header[1]) > FORMAT) {
            throw new IOException("it has format " + header[1] + ", and this release reads only format " + FORMAT);
        }
        return PoolHistory.empty(SafeText.message(header[header.length - 1]))
                .plus(lines.stream()
                        .skip(1)
                        .flatMap(line -> entry(line).stream())
                        .toList());
    }

    /** Safe text has no tab and no line break. */
    private static String line(Stream<?> fields) {
        return fields.map(field -> field instanceof String text ? SafeText.message(text) : field.toString())
                .collect(joining("\t", "", "\n"));
    }

    private static Stream<?> fields(Entry entry) {
        if (entry instanceof Step step) {
            return Stream.concat(
                    Stream.of("step", step.at(), step.end()),
                    Stream.of(Measure.values()).map(step::get));
        } else if (entry instanceof Incident incident) {
            return fields(incident);
        } else if (entry instanceof Change change) {
            return Stream.of(
                    "change",
                    change.at(),
                    change.kind(),
                    change.what(),
                    change.user(),
                    change.setting(),
                    change.oldValue(),
                    change.newValue());
        }
        Setup setup = (Setup) entry;
        return Stream.concat(
                Stream.of("setup", setup.at(), setup.maximum(), setup.reserved()),
                setup.settings().entrySet().stream().flatMap(each -> Stream.of(each.getKey(), each.getValue())));
    }

    private static Stream<?> fields(Incident incident) {
        Scene scene = incident.worst();
        return Stream.concat(
                Stream.of(
                        "incident",
                        incident.at(),
                        incident.end(),
                        incident.state(),
                        incident.waitedLong(),
                        incident.timeouts(),
                        incident.refusals(),
                        incident.stillWaiting(),
                        incident.longestWaitMillis(),
                        scene.at(),
                        scene.cause(),
                        scene.inUse(),
                        scene.waiting(),
                        scene.slowCaller()),
                scene.holders().stream()
                        .flatMap(group -> Stream.of(
                                group.count(), group.activity(), group.longestMillis(), group.sql(), group.callers())));
    }

    private static Optional<Entry> entry(String line) {
        Fields next = new Fields(List.of(line.split("\t", -1)).iterator());
        try {
            Entry entry = switch (next.text()) {
                case "step" -> step(next);
                case "incident" -> incident(next);
                case "change" -> change(next);
                case "setup" -> setup(next);
                default -> null;
            };
            return next.remain() ? Optional.empty() : Optional.ofNullable(entry);
        } catch (IllegalArgumentException | NoSuchElementException damaged) {
            return Optional.empty();
        }
    }

    private static Step step(Fields next) {
        return new Step(next.number(), next.number(), Measure.each(measure -> next.number()));
    }

    private static Incident incident(Fields next) {
        return new Incident(
                next.number(),
                next.number(),
                Incident.State.valueOf(next.text()),
                next.number(),
                next.number(),
                next.number(),
                next.count(),
                next.number(),
                new Scene(next.number(), next.text(), next.count(), next.count(), next.text(), holders(next)));
    }

    private static List<Scene.Holders> holders(Fields next) {
        List<Scene.Holders> groups = new ArrayList<>();
        while (next.remain()) {
            groups.add(new Scene.Holders(next.count(), next.text(), next.number(), next.text(), next.text()));
        }
        return List.copyOf(groups);
    }

    private static Change change(Fields next) {
        return new Change(
                next.number(),
                Change.Kind.valueOf(next.text()),
                next.text(),
                next.text(),
                next.text(),
                next.text(),
                next.text());
    }

    private static Setup setup(Fields next) {
        Map<String, String> settings = new LinkedHashMap<>();
        Setup setup = new Setup(next.number(), next.count(), next.count(), settings);
        while (next.remain()) {
            settings.put(next.text(), next.text());
        }
        return setup;
    }

    /** The fields of one line, in turn. */
    private record Fields(Iterator<String> rest) {
        boolean remain() {
            return rest.hasNext();
        }

        String text() {
            return SafeText.message(rest.next());
        }

        long number() {
            return Long.parseLong(rest.next());
        }

        int count() {
            return Integer.parseInt(rest.next());
        }
    }
}
