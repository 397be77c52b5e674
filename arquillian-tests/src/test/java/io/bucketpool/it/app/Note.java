package io.bucketpool.it.app;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** A row of {@link Notes}' table, for JPA. */
@Entity
public class Note {
    @Id
    private String text;

    protected Note() {}

    public Note(String text) {
        this.text = text;
    }
}
