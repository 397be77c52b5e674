package io.bucketpool.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.it.stage.Site;
import io.bucketpool.servers.Result;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The sample of adoption. It comes last, because the server keeps the driver that its own pools have loaded. */
@Order(Integer.MAX_VALUE)
class AdoptionIT extends Outside {
    @Test
    void oneCommandReplacesAnXaDatasourceUnderItsName() throws Exception {
        stage.createDatabase("own");
        stage.administrator().addOwnPools(Site.DRIVER, stage.postgres(), "own");
        deployApplication();
        assertThat(call("query/ownXa")).isEqualTo("own");

        Result adopted = server.adopt("ownXa").requireSuccess();

        assertThat(adopted.output())
                .contains("url=" + stage.postgres().url("own"), "maxPoolSize=32", "connectionLimit=33", "Adopted")
                .doesNotContain(stage.postgres().password());
        assertThat(call("write/ownXa/adopted")).isEmpty();
        assertThat(number("own", "SELECT count(*) FROM note")).isOne();
        assertThat(pool("ownXa").count("Borrows")).isPositive();
        assertThat(pool("ownXa").count("EffectiveMaxPoolSize")).isEqualTo(32);
    }
}
