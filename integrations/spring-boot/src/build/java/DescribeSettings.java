import com.fasterxml.jackson.jr.ob.JSON;
import io.bucketpool.Setting;
import io.bucketpool.SettingKind;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.util.ClassUtils;

/** Writes the file from which an IDE completes {@code spring.datasource.bucketpool.*}. */
final class DescribeSettings {
    private DescribeSettings() {}

    public static void main(String[] arguments) throws IOException {
        List<Map<String, Object>> properties = new ArrayList<>();
        List<Map<String, Object>> hints = new ArrayList<>();
        for (Setting setting : Setting.values()) {
            String name = "spring.datasource.bucketpool."
                    + setting.key().replaceAll("(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
            Map<String, Object> property =
                    new TreeMap<>(Map.of("name", name, "type", type(setting), "description", setting.description()));
            setting.defaultValue().ifPresent(value -> property.put("defaultValue", value));
            properties.add(property);
            if (setting.kind() == SettingKind.CHOICE) {
                List<?> words = setting.choices().stream()
                        .map(word -> Map.of("value", word))
                        .toList();
                hints.add(new TreeMap<>(Map.of("name", name, "values", words)));
            }
        }
        JSON.std.write(new TreeMap<>(Map.of("properties", properties, "hints", hints)), new File(arguments[0]));
    }

    private static String type(Setting setting) {
        if (setting == Setting.DRIVER_PROPERTIES) {
            return "java.util.Map<java.lang.String,java.lang.String>";
        }
        return setting.kind() == SettingKind.DURATION
                ? Duration.class.getName()
                : ClassUtils.resolvePrimitiveIfNecessary(setting.type()).getName();
    }
}
