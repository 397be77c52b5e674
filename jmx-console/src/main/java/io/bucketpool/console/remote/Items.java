package io.bucketpool.console.remote;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import javax.management.openmbean.CompositeData;

/** Typed access to the items of a composite value. */
record Items(CompositeData data) {

    static <T> List<T> each(Object composites, Function<Items, T> decode) {
        return Arrays.stream((Object[]) composites)
                .map(composite -> decode.apply(new Items((CompositeData) composite)))
                .toList();
    }

    /** A pool of an earlier release lacks some items. */
    boolean has(String name) {
        return data.containsKey(name);
    }

    String text(String name) {
        return (String) data.get(name);
    }

    int count(String name) {
        return (Integer) data.get(name);
    }

    long number(String name) {
        return (Long) data.get(name);
    }

    boolean flag(String name) {
        return (Boolean) data.get(name);
    }

    Items part(String name) {
        return new Items((CompositeData) data.get(name));
    }

    <T> List<T> list(String name, Function<Items, T> decode) {
        return each(data.get(name), decode);
    }
}
