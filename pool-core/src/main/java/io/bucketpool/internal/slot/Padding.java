package io.bucketpool.internal.slot;

/** A cache line ahead of a subclass's fields, so that writing them does not disturb the object before it. */
abstract class Padding {
    int gap;
    long pad1;
    long pad2;
    long pad3;
    long pad4;
    long pad5;
    long pad6;
}
