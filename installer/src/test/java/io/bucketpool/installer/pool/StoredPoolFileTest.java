package io.bucketpool.installer.pool;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class StoredPoolFileTest {
    @Test
    void aFileOfAnEarlierReleaseOpensWhole() {
        PoolFile pool = PoolFile.readAll(List.of(Path.of("src/test/resources/stored/pool.properties")))
                .get(0);

        assertThat(pool.poolName()).isEqualTo("orders");
        assertThat(pool.jndiName()).isEqualTo("jdbc/shop-orders");
        assertThat(pool.settings())
                .hasSize(31)
                .containsEntry("password", "${env.SHOP_PASSWORD}")
                .containsEntry("driverProperties", "ApplicationName=Zürich")
                .containsEntry("transactionIsolation", "repeatable read")
                .containsEntry("closeGraceMillis", "3000");
    }
}
