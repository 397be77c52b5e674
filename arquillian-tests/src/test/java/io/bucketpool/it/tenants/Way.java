package io.bucketpool.it.tenants;

import jakarta.persistence.EntityManager;
import jakarta.persistence.Query;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;

/** The usual ways in which a request tells the session its tenant. None of them is ever undone. */
public enum Way {
    ROLE("SET ROLE %s"),
    SETTING("SET app.tenant = '%s'"),
    SET_CONFIG("SELECT set_config('app.tenant', ?, false)"),
    FUNCTION("SELECT enter_tenant(?)"),
    PROCEDURE("CALL become(?)"),
    FORGOTTEN("");

    private final String sql;

    Way(String sql) {
        this.sql = sql;
    }

    void enter(String tenant, EntityManager entities) {
        if (this == FORGOTTEN) {
            return;
        }
        Query query = entities.createNativeQuery(sql.formatted(tenant).replace("?", "?1"));
        if (sql.contains("?")) {
            query.setParameter(1, tenant);
        }
        if (sql.startsWith("SELECT")) {
            query.getSingleResult();
        } else {
            query.executeUpdate();
        }
    }

    void enter(String tenant, Connection connection) throws SQLException {
        if (sql.contains("?")) {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                statement.setString(1, tenant);
                statement.execute();
            }
        } else if (this != FORGOTTEN) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql.formatted(tenant));
            }
        }
    }
}
