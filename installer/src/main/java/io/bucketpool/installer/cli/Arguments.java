package io.bucketpool.installer.cli;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** What follows a script's name: operands, the scripts' own flags, and options for the server's command line. */
public final class Arguments {
    private static final Set<String> SWITCHES = Set.of("--dry-run", "--undo", "--force", "--restart", "--offline");
    private static final Set<String> WITH_VALUE = Set.of("--server-config", "--profile", "--target", "--boot-commands");

    public final List<String> operands = new ArrayList<>();
    public final List<String> toolOptions = new ArrayList<>();
    private final Map<String, String> flags = new TreeMap<>();

    /** Our own flags may stand anywhere. From the first other option on, bare words are the tool's too. */
    public Arguments(List<String> words) {
        for (Iterator<String> rest = words.iterator(); rest.hasNext(); ) {
            String word = rest.next();
            String[] flag = word.split("=", 2);
            if (SWITCHES.contains(word)) {
                flags.put(word, "");
            } else if (WITH_VALUE.contains(flag[0])) {
                String value = flag.length > 1 ? flag[1] : rest.hasNext() ? rest.next() : "";
                if (value.isBlank() || value.startsWith("-")) {
                    throw new IllegalArgumentException(flag[0] + " needs a value");
                }
                flags.put(flag[0], value);
            } else {
                (word.startsWith("-") || !toolOptions.isEmpty() ? toolOptions : operands).add(word);
            }
        }
    }

    /** Refuses those of our flags that the command would ignore. */
    public Arguments allowing(String... known) {
        for (String flag : flags.keySet()) {
            if (!List.of(known).contains(flag)) {
                throw new IllegalArgumentException(
                        flag + " is refused: it does not go with this command and its other flags");
            }
        }
        return this;
    }

    public boolean has(String flag) {
        return flags.containsKey(flag);
    }

    public Optional<String> value(String flag) {
        return Optional.ofNullable(flags.get(flag));
    }
}
