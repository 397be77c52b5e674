package io.bucketpool.it.mill;

import jakarta.batch.api.chunk.AbstractItemReader;
import java.io.Serializable;

/** The numbers from 1 to 30. */
public class Grain extends AbstractItemReader {
    private int last;

    @Override
    public void open(Serializable checkpoint) {
        last = checkpoint == null ? 0 : (Integer) checkpoint;
    }

    @Override
    public Object readItem() {
        return last < 30 ? ++last : null;
    }

    @Override
    public Serializable checkpointInfo() {
        return last;
    }
}
