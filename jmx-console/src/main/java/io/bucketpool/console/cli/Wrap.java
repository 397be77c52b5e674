package io.bucketpool.console.cli;

import io.bucketpool.internal.text.SafeText;
import java.util.ArrayList;
import java.util.List;

/** Fits text to a terminal of 80 columns. */
final class Wrap {
    static final int WIDTH = 80;

    private Wrap() {}

    /**
     * Breaks at spaces, or else after commas and semicolons, and so never in a name that an operator may copy. Later lines keep the
     * indent, which is at least two.
     */
    static List<String> lines(String text) {
        String indent =
                " ".repeat(Math.max(2, text.length() - text.stripLeading().length()));
        List<String> lines = new ArrayList<>();
        String rest = SafeText.message(text);
        while (rest.length() > WIDTH) {
            int cut = cut(rest, indent.length());
            if (cut < 0) {
                break;
            }
            lines.add(rest.substring(0, cut).stripTrailing());
            rest = indent + rest.substring(cut).stripLeading();
        }
        lines.add(rest);
        return lines;
    }

    static List<String> lines(List<String> texts) {
        return texts.stream().flatMap(text -> lines(text).stream()).toList();
    }

    /** Negative if the line cannot be broken. */
    private static int cut(String line, int indent) {
        int space = line.lastIndexOf(' ', WIDTH);
        if (space > indent) {
            return space;
        }
        int stop = Math.max(line.lastIndexOf(',', WIDTH - 1), line.lastIndexOf(';', WIDTH - 1));
        return stop > indent ? stop + 1 : line.indexOf(' ', WIDTH);
    }
}
