package io.bucketpool.jmx.internal.contract;

/** A node's operations. */
@Description("One of the database servers that nodes or nodesFile lists.")
public interface NodeMXBean {
    @Description("Sends new borrows to the other nodes. State becomes DRAINED when the last connection has closed.")
    void drain();

    @Description("Lets this node serve again, once it answers.")
    void resume();

    @Description("Makes this node the true primary for this pool. Writes that only another node has are left behind.")
    String acceptPrimary();
}
