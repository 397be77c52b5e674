package io.bucketpool.console.tab;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.bucketpool.internal.history.Change;
import io.bucketpool.internal.history.Incident;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Words;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.Point;
import java.awt.Rectangle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The incidents and changes in a chart: how each is drawn, and which a click means. Each is known by its time. */
record Marks(Plot plot) {
    private static final Color CAP = new Color(0xc8392f);
    private static final Color BAND = new Color(0x24c8392f, true);
    private static final Color CHOSEN_BAND = new Color(0x48c8392f, true);
    private static final Color CHANGE = new Color(0x6b3fa0);

    /** However short an incident was, it can be seen and clicked. */
    private static final int NARROWEST = 10;

    private static final int REACH = 6;
    private static final int CLEARANCE = 12;

    /** Marks that lie on one another are all meant. */
    Set<Long> at(Point point) {
        Set<Long> incidents = incidentsAt(point.x, 0);
        if (incidents.isEmpty()) {
            incidents = incidentsAt(point.x, REACH);
        }
        Set<Long> changes = plot.view().history().changes().stream()
                .map(Change::at)
                .filter(at -> Math.abs(plot.x(at) - point.x) <= REACH)
                .collect(toSet());
        return incidents.isEmpty() || (point.y < Plot.LANE && !changes.isEmpty()) ? changes : incidents;
    }

    private Set<Long> incidentsAt(int x, int reach) {
        return plot.view().history().incidents().stream()
                .filter(incident ->
                        x >= band(incident).x - reach && x <= band(incident).getMaxX() + reach)
                .map(Incident::at)
                .collect(toSet());
    }

    Rectangle band(Incident incident) {
        int left = plot.x(incident.at());
        int right =
                plot.x(incident.state() == Incident.State.GOING_ON ? plot.view().to() : incident.end());
        int width = Math.max(NARROWEST, right - left);
        return new Rectangle((left + right - width) / 2, Plot.LANE + 1, width, plot.y(0) - Plot.LANE - 1);
    }

    void paint(Graphics2D g, Set<Long> chosen) {
        plot.view().history().incidents().forEach(incident -> paint(g, incident, chosen.contains(incident.at())));
        List<Change> changes = plot.view().history().changes();
        List<Rectangle> taken = new ArrayList<>();
        for (Change change : changes) {
            int x = plot.x(change.at());
            int size = chosen.contains(change.at()) ? 7 : 5;
            g.setColor(colour(change));
            g.fillPolygon(new int[] {x - size, x + size + 1, x}, new int[] {15 - 2 * size, 15 - 2 * size, 15}, 3);
            g.fillRect(x, 14, chosen.contains(change.at()) ? 2 : 1, plot.y(0) - 14);
            taken.add(new Rectangle(x - 5, 0, 11, 1));
        }
        // A mark has one label, and those that tell of a user or a start have the first choice of room.
        List<Change> ranked = new ArrayList<>(changes);
        ranked.sort(comparing((Change change) -> !change.user().isEmpty())
                .thenComparing(change -> change.kind() == Change.Kind.STARTED));
        Collections.reverse(ranked);
        Set<Integer> labelled = new HashSet<>();
        for (Change change : ranked) {
            if (labelled.add(plot.x(change.at()))) {
                label(g, change, taken);
            }
        }
    }

    private void paint(Graphics2D g, Incident incident, boolean chosen) {
        Rectangle band = band(incident);
        g.setColor(chosen ? CHOSEN_BAND : BAND);
        g.fill(band);
        g.setColor(CAP);
        g.fillRect(band.x, band.y, band.width, Plot.LANE - 1);
        if (chosen) {
            g.setColor(Widgets.INK);
            g.draw(band);
        }
        g.setColor(Color.WHITE);
        Stream.of("Incident: " + Words.count(incident.hit(), "borrower") + " hit", "Incident", "!")
                .filter(text -> g.getFontMetrics().stringWidth(text) + 4 <= band.width)
                .findFirst()
                .ifPresent(text -> g.drawString(
                        text, band.x + (band.width - g.getFontMetrics().stringWidth(text)) / 2, band.y + 12));
    }

    /** The longest words that have room, on either side of the mark, and well clear of the next. */
    private void label(Graphics2D g, Change change, List<Rectangle> taken) {
        int x = plot.x(change.at());
        for (String text : labels(change)) {
            int width = g.getFontMetrics().stringWidth(text);
            for (Rectangle place : List.of(
                    new Rectangle(x + 9, 0, width + CLEARANCE, 1),
                    new Rectangle(x - 8 - width - CLEARANCE, 0, width + CLEARANCE, 1))) {
                if (place.x >= 0
                        && place.getMaxX() <= plot.area().getMaxX() + CLEARANCE
                        && taken.stream().noneMatch(place::intersects)) {
                    g.setColor(colour(change));
                    g.drawString(text, place.x > x ? place.x : place.x + CLEARANCE, 13);
                    taken.add(place);
                    return;
                }
            }
        }
    }

    private static List<String> labels(Change change) {
        String by = change.user().isEmpty() ? "" : " by " + change.user();
        Stream<String> texts = switch (change.kind()) {
            case SETTING ->
                Stream.of(
                        change.setting() + " " + change.oldValue() + " → " + change.newValue() + by,
                        change.setting() + by,
                        change.user());
            case OPERATION -> Stream.of(change.what(), "operation" + by, change.user());
            case FAILOVER -> Stream.of("failover");
            case STARTED -> Stream.of("started");
            case CLOSED -> Stream.of("closed");
            case LOST -> Stream.of("process ended", "ended");
        };
        return texts.filter(text -> !text.isEmpty()).map(SafeText::value).toList();
    }

    private static Color colour(Change change) {
        return change.kind() == Change.Kind.SETTING || change.kind() == Change.Kind.OPERATION ? CHANGE : Widgets.FAINT;
    }
}
