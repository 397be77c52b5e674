package io.bucketpool.installer.adoption;

import io.bucketpool.installer.pool.PoolFile;
import java.io.IOException;
import java.util.Optional;

/**
 * Puts a pool in the place of one of the server's own datasources. The original stays in the server's configuration, out
 * of use, so going back needs no file, and no copy of its password is made outside the server.
 */
public interface Adoption {
    /** Reads the server, and changes nothing. */
    AdoptionPlan plan() throws IOException, InterruptedException;

    /** Tries the planned pool out, and then makes the change. If any step fails, the original works as before. */
    void replace(PoolFile pool) throws IOException, InterruptedException;

    /** Also true while a script that was cut short has left something to put back. */
    boolean isAdopted();

    /** Empty if a script was cut short, and no pool is serving that going back could make worse. */
    Optional<UndoCheck> undoCheck() throws IOException, InterruptedException;

    void undo() throws IOException, InterruptedException;
}
