package io.bucketpool.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.Setting;
import io.bucketpool.jmx.internal.contract.MBeanNames;
import io.bucketpool.testing.Changes;
import java.beans.Introspector;
import java.beans.PropertyDescriptor;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.hibernate.SessionFactory;
import org.hibernate.jpa.HibernatePersistenceConfiguration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** {@link BucketDataSource} as a framework makes it: empty, and then filled by setters. */
class JavaBeanTest {
    @AutoClose
    private final BucketDataSource bean = new BucketDataSource();

    @Test
    void everySettingHasASetterAndEachLiveOneReachesItsOwnSetting() throws Exception {
        Map<String, Method> setters = new HashMap<>();
        for (PropertyDescriptor property :
                Introspector.getBeanInfo(BucketDataSource.class).getPropertyDescriptors()) {
            setters.put(property.getName(), property.getWriteMethod());
        }
        assertThat(Setting.values()).allMatch(setting -> setters.get(setting.key()) != null);

        bean.setUrl("jdbc:h2:mem:setters");
        assertThatThrownBy(() -> {
                    bean.pool();
                    bean.setSharedLimit(7);
                })
                .hasMessageStartingWith("sharedLimit=7 is refused: it needs the session locks");
        for (Setting setting : Setting.live()) {
            if (setting == Setting.SHARED_LIMIT) {
                continue;
            }
            Object before = bean.pool().settings().get(setting);
            Object next = Changes.otherThan(setting, before);
            Method setter = setters.get(setting.key());
            setter.invoke(bean, setter.getParameterTypes()[0] == String.class ? next.toString() : next);
            assertThat(bean.pool().settings().get(setting)).as(setting.key()).isEqualTo(next);
        }
    }

    @Test
    void xaIsRefusedSinceNothingWouldEnlistThePool() {
        Properties settings = new Properties();
        settings.putAll(
                Map.of("poolName", "xa", "url", "jdbc:h2:mem:xa", "xaDataSourceClass", "org.h2.jdbcx.JdbcDataSource"));
        String reason = "xaDataSourceClass is refused: only an application server enlists";
        assertThatThrownBy(() -> new BucketDataSource(settings)).hasMessageStartingWith(reason);

        bean.setUrl("jdbc:h2:mem:xa");
        bean.setXaDataSourceClass("org.h2.jdbcx.JdbcDataSource");
        assertThatThrownBy(bean::getConnection).isInstanceOf(SQLException.class).hasMessageStartingWith(reason);
        bean.setXaDataSourceClass(" ");
        assertThat(bean.pool().name()).startsWith("bucketpool");
    }

    @Test
    void startsAtItsFirstUseWithSettingsGivenInAnyOrder() throws SQLException {
        bean.setMinBuckets(6);
        bean.setBucketCount(6);
        bean.setBucketSize(2);
        bean.setPoolName("late");
        bean.setUrl("jdbc:h2:mem:late");
        assertThat(MBeanNames.isTaken("late")).isFalse();

        bean.getConnection().close();

        assertThat(MBeanNames.isTaken("late")).isTrue();
        assertThat(bean.pool().settings().effectiveMaxPoolSize()).isEqualTo(12);
        assertThatThrownBy(() -> bean.setPassword("hunter2"))
                .hasMessage("password is refused: it cannot change once the pool has started");
    }

    @Test
    void aFixedSettingMayBeGivenAgainUnchanged() {
        bean.setUrl("jdbc:h2:mem:again");
        bean.setPassword("hunter2");
        bean.setTransactionIsolation("SERIALIZABLE");
        bean.pool();

        bean.setUrl("jdbc:h2:mem:again");
        bean.setPassword("hunter2");
        bean.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
        bean.setSchema("");
        bean.setSessionReset("auto");

        assertThatThrownBy(() -> bean.setPassword("hunter2 ")).hasMessageContaining("it cannot change");
        assertThatThrownBy(() -> bean.setUrl(null)).hasMessageContaining("it cannot change");
    }

    @Test
    void aWrongSettingFailsTheFirstUseAndCanBeCorrected() throws SQLException {
        assertThatThrownBy(bean::getConnection).isInstanceOf(SQLException.class).hasMessage("url is required");

        bean.setUrl("jdbc:h2:mem:corrected");

        try (Connection connection = bean.getConnection()) {
            assertThat(connection.getCatalog()).isEqualTo("CORRECTED");
        }
    }

    @Test
    void oneThatIsClosedUnusedNeverStarts() {
        bean.setPoolName("unused");
        bean.setUrl("jdbc:h2:mem:unused");
        bean.close();

        assertThatThrownBy(bean::getConnection).isInstanceOf(SQLException.class).hasMessage("Pool unused is closed");
        assertThat(MBeanNames.isTaken("unused")).isFalse();
    }

    @Test
    void theUrlIsGivenBackWithoutItsSecrets() {
        bean.setUrl("jdbc:postgresql://db/orders?user=orders&password=orders&sslpassword=hunter2&ssl=true");

        assertThat(bean.getUrl()).isEqualTo("jdbc:postgresql://db/orders?sslpassword=****&ssl=true");
    }

    @Test
    void hibernateStartsIt() {
        bean.setUrl("jdbc:h2:mem:hibernate");
        try (SessionFactory factory = new HibernatePersistenceConfiguration("bean")
                .property("jakarta.persistence.nonJtaDataSource", bean)
                .createEntityManagerFactory()) {
            String database = factory.fromSession(session ->
                    session.createNativeQuery("SELECT DATABASE()", String.class).getSingleResult());
            assertThat(database).isEqualTo("HIBERNATE");
        }
    }
}
