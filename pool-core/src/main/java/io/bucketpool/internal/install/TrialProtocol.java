package io.bucketpool.internal.install;

/** The words that the scripts and the adapter share about a trial pool. */
public final class TrialProtocol {
    /** Ends the name of a pool that a script defines only to see that it starts. */
    public static final String SUFFIX = " (trial)";

    /** The config property that has the name of a trial whose {@link TrialResult} a script wants. */
    public static final String NAME_PROPERTY = "preflight";

    /** The system property that has the last result. WildFly tells its command line only that the adapter did not start. */
    public static final String RESULT_PROPERTY = "bucketpool.preflight";

    /** Among the changes of a running pool. A server's own list of URLs would go back to that node. */
    public static final String LEFT_FIRST_NODE = "the knowledge that its first node is not the true primary";

    private TrialProtocol() {}
}
