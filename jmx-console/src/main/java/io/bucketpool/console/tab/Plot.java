package io.bucketpool.console.tab;

import io.bucketpool.internal.history.Step;
import java.awt.Dimension;
import java.awt.Rectangle;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * The chart's scales. Above the area are a lane for incidents, and over that one for changes.
 *
 * @param top of the scale, in four whole steps
 */
record Plot(Timeline.View view, Rectangle area, long top) {
    static final int LANE = 17;

    private static final int BETWEEN_TICKS = 90;
    private static final long DAY = Duration.ofDays(1).toSeconds();

    static Plot of(Timeline.View view, Dimension size) {
        long highest = 1;
        for (Step step : view.history().steps()) {
            for (Series series : Series.ALL) {
                highest = Math.max(highest, step.get(series.measure()));
            }
        }
        long top = (highest + 3) / 4 * 4;
        int left = 16 + 8 * String.valueOf(top).length();
        int above = 2 * LANE + 2;
        return new Plot(view, new Rectangle(left, above, size.width - left - 14, size.height - above - 20), top);
    }

    /** A time outside the view is at its edge. */
    int x(long millis) {
        double share = (double) (millis - view.from()) / (view.to() - view.from());
        return area.x + (int) Math.round(area.width * Math.max(0, Math.min(1, share)));
    }

    int y(long value) {
        return area.y + area.height - (int) (area.height * value / top);
    }

    /** Round times of this machine's zone, by where they stand. */
    Map<Integer, String> ticks() {
        long least = (view.to() - view.from()) / 1_000 * BETWEEN_TICKS / Math.max(1, area.width);
        long seconds = LongStream.of(15, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 10_800, 21_600, 43_200, DAY)
                .filter(each -> each >= least)
                .findFirst()
                .orElse(2 * DAY);
        ZoneId zone = ZoneId.systemDefault();
        ZonedDateTime tick = Instant.ofEpochMilli(view.from()).atZone(zone).truncatedTo(ChronoUnit.DAYS);
        Map<Integer, String> ticks = new LinkedHashMap<>();
        while (tick.toInstant().toEpochMilli() <= view.to()) {
            long millis = tick.toInstant().toEpochMilli();
            if (millis >= view.from()) {
                String pattern =
                        tick.toLocalTime().toSecondOfDay() == 0 ? "EEE d MMM" : seconds < 60 ? "HH:mm:ss" : "HH:mm";
                ticks.put(
                        x(millis),
                        DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH).format(tick));
            }
            tick = seconds < DAY ? tick.plusSeconds(seconds) : tick.plusDays(seconds / DAY);
        }
        return ticks;
    }
}
