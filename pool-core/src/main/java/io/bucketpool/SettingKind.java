package io.bucketpool;

/** What sort of value a {@link Setting} takes. */
public enum SettingKind {
    /** A whole number. */
    COUNT(int.class),
    /** A time. It may be written with a unit, and is given out in milliseconds. */
    DURATION(long.class),
    /** True or false. */
    SWITCH(boolean.class),
    /** One of a few words. */
    CHOICE(String.class),
    /** Packages, classes and methods, each with a number. */
    LIMITS(String.class),
    /** Any text, without the spaces round it. */
    TEXT(String.class),
    /** The path of a file or a folder. */
    FILE(String.class),
    /** Text that is taken exactly as it is given, and is never shown. */
    SECRET(String.class);

    final Class<?> type;

    SettingKind(Class<?> type) {
        this.type = type;
    }
}
