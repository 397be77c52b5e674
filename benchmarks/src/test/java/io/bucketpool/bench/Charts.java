package io.bucketpool.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Draws the charts of the README and docs/figures.md, as SVG small enough to keep in the repository. */
final class Charts {
    private static final List<String> COLOURS = List.of("#0b62c4", "#d9822b", "#8a8f98");
    private static final int LEFT = 40;
    private static final int TOP = 56;
    private static final int WIDTH = 660;
    private static final int HEIGHT = 200;

    private final StringBuilder svg = new StringBuilder();
    private final double ceiling;

    /** Draws the title, the key and the scale. The series keep the map's order. */
    private Charts(String title, Map<String, double[]> series) {
        double highest =
                series.values().stream().flatMapToDouble(Arrays::stream).max().orElseThrow();
        double unit = Math.max(10, Math.pow(10, Math.floor(Math.log10(highest / 4))));
        double step = Math.ceil(highest / 4 / unit) * unit;
        ceiling = 4 * step;
        add("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 720 285' width='720' font-family='sans-serif'"
                + " font-size='12'>");
        add("<rect width='720' height='285' fill='white'/>");
        add("<text x='%d' y='20' font-size='14' font-weight='bold'>%s</text>", LEFT, title);
        int index = 0;
        for (String name : series.keySet()) {
            int x = LEFT + index * 200;
            add("<rect x='%d' y='31' width='10' height='10' fill='%s'/>", x, COLOURS.get(index++));
            add("<text x='%d' y='40'>%s</text>", x + 15, name);
        }
        for (double value = 0; value <= ceiling; value += step) {
            add("<path d='M%d %.0fh%d' stroke='#ddd'/>", LEFT, y(value), WIDTH);
            add("<text x='%d' y='%.0f' text-anchor='end'>%.0f</text>", LEFT - 6, y(value) + 4, value);
        }
    }

    /** One group of bars for each label. */
    static void bars(Path file, String title, List<String> labels, Map<String, double[]> series) throws IOException {
        Charts chart = new Charts(title, series);
        double group = (double) WIDTH / labels.size();
        double bar = group / (series.size() + 1);
        for (int at = 0; at < labels.size(); at++) {
            chart.label(LEFT + group * (at + 0.5), labels.get(at));
            int index = 0;
            for (double[] values : series.values()) {
                double x = LEFT + group * at + bar * (index + 0.5);
                double y = chart.y(values[at]);
                chart.add(
                        "<path d='M%.0f %.0fh%.0fV%dH%1$.0fz' fill='%s'/>",
                        x, y, bar - 2, TOP + HEIGHT, COLOURS.get(index++));
                chart.add("<text x='%.0f' y='%.0f' text-anchor='middle'>%.0f</text>", x + bar / 2, y - 4, values[at]);
            }
        }
        chart.save(file);
    }

    /** The labels are spread evenly from the first point to the last. */
    static void lines(Path file, String title, List<String> labels, Map<String, double[]> series) throws IOException {
        Charts chart = new Charts(title, series);
        for (int at = 0; at < labels.size(); at++) {
            chart.label(LEFT + (double) WIDTH * at / (labels.size() - 1), labels.get(at));
        }
        // Last first, so that the first lies on top.
        List<double[]> lines = List.copyOf(series.values());
        for (int index = lines.size() - 1; index >= 0; index--) {
            double[] values = lines.get(index);
            StringBuilder points = new StringBuilder();
            for (int at = 0; at < values.length; at++) {
                points.append(LEFT + WIDTH * at / (values.length - 1)).append(',');
                points.append(Math.round(chart.y(values[at]))).append(' ');
            }
            chart.add("<polyline fill='none' stroke='%s' stroke-width='1.5' points='%s'/>", COLOURS.get(index), points);
        }
        chart.save(file);
    }

    private double y(double value) {
        return TOP + HEIGHT * (1 - value / ceiling);
    }

    private void label(double x, String text) {
        add("<text x='%.0f' y='%d' text-anchor='middle'>%s</text>", x, TOP + HEIGHT + 18, text);
    }

    private void add(String element, Object... values) {
        svg.append(String.format(Locale.ROOT, element, values)).append('\n');
    }

    private void save(Path file) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, svg + "</svg>\n");
    }
}
