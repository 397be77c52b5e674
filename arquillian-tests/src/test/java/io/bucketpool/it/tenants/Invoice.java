package io.bucketpool.it.tenants;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;

/** A row that only its tenant may read or write. The application never filters by tenant: the database does. */
@Entity
public class Invoice {
    @Id
    private String id = UUID.randomUUID().toString();

    private String tenant;
    private boolean paid;

    protected Invoice() {}

    Invoice(String tenant) {
        this.tenant = tenant;
    }

    public String tenant() {
        return tenant;
    }
}
