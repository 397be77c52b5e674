package io.bucketpool;

import io.bucketpool.Setting.Group;
import io.bucketpool.testing.Markdown;
import io.bucketpool.testing.Reference;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Writes docs/reference/settings.md from the table of settings. */
class SettingsReferenceTest {
    private static final String INTRODUCTION = """
            # Settings

            A setting has one name everywhere: in a pool file, on `BucketDataSource` and in the adapter's configuration.

            - A *live* setting can be changed while the pool runs. With a capital, it is an attribute of the
              [pool's MBean](mbeans.md). A change ends with the pool, unless you [save it](../operating.md#saving-live-changes).
            - Any other is fixed, and a blank value for it counts as none. Only the login can be replaced in a running pool,
              by [rotating it](../databases.md#passwords).
            - A *time* can have a unit, as in `500ms`, `30s`, `1.5m` or `1h`, and is in milliseconds without one. It goes up to ten years.
            - Words such as `true` can be in any case. Spaces round a value are dropped, except in `password`.
            - A value out of range or an unknown name is refused, and nothing changes.
            """;

    private static final Map<Group, String> GUIDES = Map.of(
            Group.BUCKETS, "[how the sizes fit together](../concepts.md#size)",
            Group.SHRINKING, "[how a pool shrinks](../concepts.md#shrinking)",
            Group.HEALTH, "[what happens when things fail](../failures.md)",
            Group.DRIVER,
                    "[loading the driver](../databases.md#loading-the-driver) and"
                            + " [driver properties](../databases.md#driver-properties)",
            Group.LOGIN, "[passwords](../databases.md#passwords)",
            Group.TRANSACTIONS, "[transactions](../transactions.md)",
            Group.SESSIONS, "[a session as new](../concepts.md#a-session-as-new)",
            Group.CLUSTER, "[clusters](../clusters.md)",
            Group.FLEET, "[fleets](../fleets.md)");

    @Test
    void thePageIsCurrent() throws IOException {
        StringBuilder page = new StringBuilder(INTRODUCTION);
        for (Group group : Group.values()) {
            page.append(
                    "\n## " + group.name().charAt(0) + group.name().substring(1).toLowerCase(Locale.ROOT) + "\n\n");
            if (GUIDES.containsKey(group)) {
                page.append("See " + GUIDES.get(group) + ".\n\n");
            }
            Stream<Setting> settings = Stream.of(Setting.values()).filter(setting -> setting.group() == group);
            page.append(Markdown.table(
                            "Setting | Default | Takes | Live | Meaning", settings.map(SettingsReferenceTest::row))
                    + "\n");
        }
        Reference.assertCurrent("settings.md", page.toString());
    }

    private static List<String> row(Setting setting) {
        return List.of(
                Markdown.code(setting.key()),
                setting.rule.shownDefault(),
                takes(setting),
                setting.isLive() ? "yes" : "no",
                setting.documentation());
    }

    private static String takes(Setting setting) {
        SettingRule rule = setting.rule;
        return switch (setting.kind()) {
            case COUNT -> rule.min() + " to " + rule.max();
            case DURATION -> rule.min() == 0 ? "a time" : "a time from " + rule.min() + " ms";
            case SECRET -> "secret text";
            default -> setting.allowed();
        };
    }
}
