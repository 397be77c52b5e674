package io.bucketpool.rar.xa;

import io.bucketpool.jdbc.internal.physical.PhysicalConnection;
import java.sql.SQLException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;

/** The two ends of a prepared branch. */
enum Outcome {
    /** An answer that the branch was rolled back is an error, unless it only read. */
    COMMIT {
        @Override
        void send(PhysicalConnection connection, Xid xid) throws XAException, SQLException {
            try {
                connection.xaResource().commit(xid, false);
            } catch (XAException e) {
                boolean onlyRead = e.errorCode == XAException.XA_RBROLLBACK
                        && connection.transactionRules().rollsBackPreparedReaders();
                if (!onlyRead) {
                    throw XaErrors.isRollback(e) ? XaErrors.of(XAException.XA_HEURRB, "It was rolled back", e) : e;
                }
            }
        }
    },

    ROLLBACK {
        @Override
        void send(PhysicalConnection connection, Xid xid) throws XAException, SQLException {
            try {
                connection.xaResource().rollback(xid);
            } catch (XAException e) {
                if (!XaErrors.isRollback(e)) {
                    throw e;
                }
            }
        }
    };

    abstract void send(PhysicalConnection connection, Xid xid) throws XAException, SQLException;
}
