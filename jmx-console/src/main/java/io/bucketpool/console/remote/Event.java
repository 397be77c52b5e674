package io.bucketpool.console.remote;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;

/** One of the pool's {@code RecentEvents}. */
public record Event(long sequence, long epochMillis, String kind, String message) {

    static Event of(Items items) {
        return new Event(
                items.number("sequence"), items.number("epochMillis"), items.text("kind"), items.text("message"));
    }

    public ZonedDateTime localTime() {
        return Instant.ofEpochMilli(epochMillis).atZone(ZoneId.systemDefault());
    }
}
