package io.bucketpool.console.cli;

import io.bucketpool.internal.text.Times;
import java.util.OptionalLong;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads an option that is a number of seconds, or a time with a unit. */
final class Seconds implements ITypeConverter<Double> {
    @Override
    @SuppressWarnings("UnusedException") // It only repeats the text.
    public Double convert(String text) {
        OptionalLong millis = Times.millis(text);
        try {
            return millis.isPresent() ? millis.getAsLong() / 1_000.0 : Double.parseDouble(text);
        } catch (NumberFormatException e) {
            throw new TypeConversionException("it must be a number of seconds, or a time such as " + Times.EXAMPLES);
        }
    }
}
