package io.bucketpool.it.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.UUID;

@Entity
public class Purchase {
    @Id
    private String id = UUID.randomUUID().toString();
}
