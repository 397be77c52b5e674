package io.bucketpool.spring;

import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The properties of a section that no pool has taken. None of them is dropped in silence, and no value is shown. */
final class UnreadProperties {
    private static final Log LOG = LogFactory.getLog("io.bucketpool");

    /** The names by which HikariCP, Tomcat's pool, DBCP and Oracle's UCP decide the database, login, session or limit. */
    private static final Pattern DECIDING =
            Pattern.compile("(?:jdbc)?url|user(?:name)?|password|credentials.+|datasource.+"
                    + "|connectionfactoryclassname|(?:connection|connectionfactory|db)properties.*"
                    + "|(?:connect|init|connectioninit)sqls?\\d*|max(?:active|total|poolsize|imumpoolsize)"
                    + "|(?:default)?(?:autocommit|readonly|transactionisolation|catalog|schema|querytimeout)");

    private UnreadProperties() {}

    /** Stops the start for one that decides the database, the login, the session or a limit, and logs the others. */
    static void refuseOrWarn(PropertySection section, String reason, String cure) {
        List<String> deciding = section.unread().stream()
                .filter(name -> DECIDING.matcher(PropertySection.letters(name)).matches())
                .toList();
        refuse(section, deciding, reason + "; " + cure);
        warn(section, reason);
    }

    static void refuse(PropertySection section, List<String> names, String reason) {
        if (!names.isEmpty()) {
            throw new IllegalArgumentException(
                    paths(section, names) + (names.size() == 1 ? " is" : " are") + " refused: " + reason);
        }
    }

    static void warn(PropertySection section, String reason) {
        if (!section.unread().isEmpty()) {
            LOG.warn("These have no effect, since " + reason + ": " + paths(section, section.unread()));
        }
    }

    private static String paths(PropertySection section, List<String> names) {
        return String.join(", ", names.stream().map(section::path).toList());
    }
}
