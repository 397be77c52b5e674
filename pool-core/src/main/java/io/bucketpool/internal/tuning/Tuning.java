package io.bucketpool.internal.tuning;

import static io.bucketpool.internal.tuning.WholeFile.why;
import static java.util.stream.Collectors.joining;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.events.Events;
import io.bucketpool.internal.tuning.TuningFile.Entry;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pool's configured settings, and those saved on top of them. Its monitor orders the uses of the file. Readers and
 * the pool's close never take it, so a slow disk holds up neither.
 */
public final class Tuning {
    /** A pool that is about to be refused as a twin must not rewrite the file of the one that runs. */
    private static final Map<Path, Tuning> IN_USE = new ConcurrentHashMap<>();

    public final PoolSettings configured;

    private final Consumer<PoolSettings> check;
    private final List<String> warnings = new ArrayList<>();
    /** Null if there is none, and once the pool has closed. */
    private volatile @Nullable TuningFile file;

    private volatile @Nullable ClusterFile clusterFile;
    private volatile @Nullable Path historyFile;
    private volatile PoolSettings atNextStart;
    private volatile String problem = "";

    /** Reads the file, if one is given. Whatever is wrong with it becomes the {@link #problem}. */
    public Tuning(String poolName, PoolSettings configured, Consumer<PoolSettings> check, @Nullable Path path) {
        this.configured = configured;
        this.check = check;
        this.atNextStart = configured;
        if (path != null) {
            open(path.toAbsolutePath(), poolName);
        }
    }

    public PoolSettings atNextStart() {
        return atNextStart;
    }

    /** Null if the pool has no tuning file of its own. */
    public @Nullable ClusterFile clusterFile() {
        return clusterFile;
    }

    /** Where a history belongs beside the tuning file, if the pool has one of its own. */
    public Optional<Path> historyFile() {
        return Optional.ofNullable(historyFile);
    }

    /** The values that the next start takes from the file, by name. */
    public Map<String, String> saved() {
        return difference(atNextStart, configured);
    }

    /** Those of these values that are not as configured, by name. */
    public Map<String, String> changed(PoolSettings live) {
        return difference(live, configured);
    }

    /** Why the file is not used, or an empty string. */
    public String problem() {
        return problem;
    }

    /** Logs what the start made of the file. */
    public void report(Events events) {
        warnings.forEach(warning -> events.log(Level.WARNING, warning));
        if (!saved().isEmpty()) {
            events.log(Level.INFO, "Started with saved settings: " + list(saved()));
        }
    }

    /** Stores the settings that differ from the configured ones, and says what it did. */
    public synchronized String save(Supplier<PoolSettings> inForce) {
        TuningFile target = requireFile();
        PoolSettings live = inForce.get();
        Map<String, String> changed = changed(live);
        // The count follows from the size and the maximum.
        List<Entry> entries = Setting.live().stream()
                .filter(setting -> setting != Setting.BUCKET_COUNT && changed.containsKey(setting.key()))
                .map(setting -> new Entry(setting, live.text(setting), configured.text(setting)))
                .toList();
        try {
            // A file that cannot be read may be a later release's, or not ours at all.
            target.read();
            target.write(entries);
        } catch (IOException e) {
            throw new IllegalStateException("Nothing was saved, and " + target.path() + " is as it was: " + why(e), e);
        }
        atNextStart = live;
        problem = "";
        return entries.isEmpty()
                ? "Saved. The settings are as configured, so the next start needs no others."
                : "Saved " + list(saved()) + " in " + target.path() + ".";
    }

    /** Deletes the file, but no link to it, and says what it did. A file that cannot be read is renamed, so that nothing is lost. */
    public synchronized String forget() {
        TuningFile target = requireFile();
        String outcome = "The next start uses the configured settings. The live ones are unchanged.";
        try {
            Path path = target.target();
            if (isReadable(target)) {
                Files.deleteIfExists(path);
            } else if (Files.isRegularFile(path)) {
                Path aside = Files.move(path, path.resolveSibling(path.getFileName() + ".rejected"));
                outcome = "The file could not be used, and is now " + aside + ". " + outcome;
            } else {
                throw new IOException("it is not a file");
            }
        } catch (IOException e) {
            throw new IllegalStateException(
                    "Nothing was forgotten, and " + target.path() + " is as it was: " + why(e), e);
        }
        atNextStart = configured;
        problem = "";
        return outcome;
    }

    /** Gives the file up to a successor. */
    public void release() {
        file = null;
        IN_USE.values().remove(this);
    }

    /** Logs the live changes that the next start will not have. */
    public void reportUnsaved(PoolSettings live, Events events) {
        Map<String, String> lost = difference(live, atNextStart);
        if (!lost.isEmpty()) {
            events.log(Level.WARNING, "Closing with live changes that were not saved: " + list(lost));
        }
    }

    private void open(Path path, String poolName) {
        try {
            TuningFile given = new TuningFile(path, poolName);
            Path target = given.target();
            if (IN_USE.putIfAbsent(target, this) != null) {
                throw new IOException("another pool is using it");
            }
            file = given;
            clusterFile = ClusterFile.beside(target, poolName);
            historyFile = target.resolveSibling(
                    String.valueOf(target.getFileName()).replaceFirst("\\.properties$", "") + ".history");
            restore(given);
        } catch (IOException | IllegalArgumentException e) {
            problem = "The saved settings in " + path + " are not used: " + why(e) + ".";
            warnings.add(problem + " The pool starts as configured, and the file is left as it is.");
        }
    }

    private void restore(TuningFile source) throws IOException {
        List<Entry> stored = source.read();
        List<Entry> kept = stored.stream()
                .filter(entry -> entry.replaced().equals(configured.text(entry.setting())))
                .toList();
        if (!fits(kept)) {
            kept = thoseThatFit(kept);
        }
        atNextStart = configuredWith(kept);
        if (!kept.equals(stored)) {
            drop(source, stored, kept);
        }
    }

    /** As many as the configuration allows. One may make room for another, so it goes round until none is taken. */
    private List<Entry> thoseThatFit(List<Entry> entries) {
        List<Entry> taken = new ArrayList<>();
        for (int before = -1; taken.size() > before; ) {
            before = taken.size();
            for (Entry entry : entries) {
                if (!taken.contains(entry)
                        && fits(Stream.concat(taken.stream(), Stream.of(entry)).toList())) {
                    taken.add(entry);
                }
            }
        }
        return entries.stream().filter(taken::contains).toList();
    }

    /** The file is rewritten, or a value would come back when the configuration did. */
    private void drop(TuningFile source, List<Entry> stored, List<Entry> kept) {
        warnings.add(stored.stream()
                .filter(entry -> !kept.contains(entry))
                .map(entry -> entry.setting().key() + "=" + entry.value())
                .collect(joining(", ", "The configuration wins over these saved settings, which are dropped: ", "")));
        try {
            source.write(kept);
        } catch (IOException e) {
            warnings.add("They could not be taken out of " + source.path() + ": " + why(e));
        }
    }

    private boolean fits(List<Entry> entries) {
        try {
            check.accept(configuredWith(entries));
            return true;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    private PoolSettings configuredWith(List<Entry> entries) {
        return configured.with(entries.stream()
                .collect(Collectors.toMap(entry -> entry.setting().key(), Entry::value)));
    }

    private TuningFile requireFile() {
        TuningFile target = file;
        if (target == null) {
            throw new IllegalStateException(
                    problem.isEmpty() ? "This pool has nowhere to keep settings: give it a tuningFile" : problem);
        }
        return target;
    }

    private static boolean isReadable(TuningFile source) {
        try {
            source.read();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static Map<String, String> difference(PoolSettings these, PoolSettings others) {
        Map<String, String> different = new LinkedHashMap<>(these.toMap());
        different.entrySet().removeAll(others.toMap().entrySet());
        return Collections.unmodifiableMap(different);
    }

    private static String list(Map<String, String> settings) {
        return settings.entrySet().stream().map(Object::toString).collect(joining(", "));
    }
}
