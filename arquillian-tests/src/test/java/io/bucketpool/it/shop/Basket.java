package io.bucketpool.it.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;

/** Hibernate binds its JSON with the driver's own classes, if it can see them. */
@Entity
public class Basket {
    @Id
    private String id = UUID.randomUUID().toString();

    @JdbcTypeCode(SqlTypes.JSON)
    private String items = "[1, 2]";
}
