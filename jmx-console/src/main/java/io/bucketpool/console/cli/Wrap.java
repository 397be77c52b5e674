package io.bucketpool.console.cli;

import java.util.ArrayList;
import java.util.List;

/** Fits text to a terminal of 80 columns. */
final class Wrap {
    static final int WIDTH = 80;

    private Wrap() {}

    /** Breaks at spaces, and so never in a name that an operator may copy. Later lines keep the indent, which is at least two. */
    static List<String> lines(String text) {
        String indent =
                " ".repeat(Math.max(2, text.length() - text.stripLeading().length()));
        List<String> lines = new ArrayList<>();
        String rest = text;
        while (rest.length() > WIDTH) {
            int before = rest.lastIndexOf(' ', WIDTH);
            int cut = before > indent.length() ? before : rest.indexOf(' ', WIDTH);
            if (cut < 0) {
                break;
            }
            lines.add(rest.substring(0, cut).stripTrailing());
            rest = indent + rest.substring(cut).stripLeading();
        }
        lines.add(rest);
        return lines;
    }
}
