package io.bucketpool.jmx.internal;

import static java.util.Objects.requireNonNull;

import io.bucketpool.PoolEvent;
import io.bucketpool.PoolEvent.Kind;
import io.bucketpool.Setting;
import java.util.Arrays;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import javax.management.AttributeChangeNotification;
import javax.management.MBeanNotificationInfo;
import javax.management.Notification;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;

/** How each {@link PoolEvent} appears over JMX. */
final class Notifications {
    private Notifications() {}

    static MBeanNotificationInfo[] info() {
        String[] eventTypes = Arrays.stream(Kind.values())
                .filter(kind -> kind != Kind.SETTING_CHANGED)
                .map(Notifications::type)
                .toArray(String[]::new);
        return new MBeanNotificationInfo[] {
            new MBeanNotificationInfo(
                    eventTypes, Notification.class.getName(), "Something happened in the pool, as in RecentEvents."),
            new MBeanNotificationInfo(
                    new String[] {AttributeChangeNotification.ATTRIBUTE_CHANGE},
                    AttributeChangeNotification.class.getName(),
                    "A live setting changed. Carries the old value and the new.")
        };
    }

    static Notification of(ObjectName source, PoolEvent event) {
        Notification notification = event.kind() == Kind.SETTING_CHANGED
                ? settingChange(source, event)
                : new Notification(type(event.kind()), source, event.sequence(), event.epochMillis(), event.message());
        if (!event.details().isEmpty()) {
            notification.setUserData(compose(event.details()));
        }
        return notification;
    }

    static String type(Kind kind) {
        return kind == Kind.SETTING_CHANGED
                ? AttributeChangeNotification.ATTRIBUTE_CHANGE
                : "io.bucketpool." + kind.name().toLowerCase(Locale.ROOT).replace('_', '.');
    }

    private static Notification settingChange(ObjectName source, PoolEvent event) {
        Map<String, String> details = event.details();
        Setting setting =
                SettingAttributes.byKey(requireNonNull(details.get("setting"))).orElseThrow();
        return new AttributeChangeNotification(
                source,
                event.sequence(),
                event.epochMillis(),
                event.message(),
                setting.capitalizedKey(),
                setting.type().getName(),
                setting.parse(requireNonNull(details.get("oldValue"))),
                setting.parse(requireNonNull(details.get("newValue"))));
    }

    private static CompositeData compose(Map<String, String> details) {
        String[] keys = details.keySet().toArray(String[]::new);
        OpenType<?>[] types =
                Collections.nCopies(keys.length, SimpleType.STRING).toArray(OpenType<?>[]::new);
        try {
            return new CompositeDataSupport(
                    new CompositeType("Details", "The facts of an event.", keys, keys, types), details);
        } catch (OpenDataException e) {
            throw new AssertionError(e);
        }
    }
}
