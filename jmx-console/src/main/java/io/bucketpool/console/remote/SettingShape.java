package io.bucketpool.console.remote;

import java.util.List;
import java.util.Objects;
import javax.management.Descriptor;

/**
 * How a setting is shown, as the descriptor of its attribute says.
 *
 * @param group the name of a {@code Setting.Group}
 * @param summary what it does, in a line
 * @param units "ms", "%" or empty
 * @param choices the only words that it takes, if it has such
 */
public record SettingShape(String group, String summary, String units, List<String> choices) {

    static SettingShape of(Descriptor fields) {
        return new SettingShape(
                Objects.toString(fields.getFieldValue("group"), "OTHER"),
                Objects.toString(fields.getFieldValue("summary"), ""),
                Objects.toString(fields.getFieldValue("units"), ""),
                fields.getFieldValue("choices") instanceof String[] words ? List.of(words) : List.of());
    }
}
