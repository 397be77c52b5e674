package io.bucketpool.internal.engine;

import io.bucketpool.PoolEvent;
import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.events.Events;
import io.bucketpool.internal.text.SafeText;
import java.util.HashMap;
import java.util.Map;

/**
 * Tells the log, the listeners and the history what one operator has done.
 *
 * @param user empty if the server knows none
 */
record Audit(Events events, String user) {

    /** Returns the message. */
    String operation(String message) {
        publish(PoolEvent.Kind.OPERATION, message, Map.of());
        return message;
    }

    /** No live setting is a secret. */
    void changes(PoolSettings from, PoolSettings to) {
        for (Setting setting : Setting.live()) {
            String before = from.text(setting);
            String after = to.text(setting);
            if (!before.equals(after)) {
                publish(
                        PoolEvent.Kind.SETTING_CHANGED,
                        setting.key() + " changed from " + before + " to " + after,
                        Map.of("setting", setting.key(), "oldValue", before, "newValue", after));
            }
        }
    }

    private void publish(PoolEvent.Kind kind, String message, Map<String, String> details) {
        if (user.isEmpty()) {
            events.publish(kind, message, details);
        } else {
            Map<String, String> signed = new HashMap<>(details);
            signed.put("user", SafeText.value(user));
            events.publish(kind, message + " (by " + SafeText.value(user) + ")", Map.copyOf(signed));
        }
    }
}
