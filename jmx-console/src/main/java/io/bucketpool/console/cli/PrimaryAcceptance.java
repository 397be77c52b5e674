package io.bucketpool.console.cli;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.console.remote.Failure;
import io.bucketpool.console.remote.Server;
import io.bucketpool.console.words.NodeWords;
import java.util.ArrayList;
import java.util.List;

/**
 * Has servers accept a node as the true primary. Servers that disagree write to different databases, so none is changed
 * until all have been found ready, and none after the first has refused.
 */
final class PrimaryAcceptance {
    private final ChosenServers servers;
    private final Dispatch dispatch;
    private final String pool;
    private final String node;
    private final List<String> took = new ArrayList<>();
    private final List<String> failed = new ArrayList<>();

    PrimaryAcceptance(ChosenServers servers, Dispatch dispatch, String pool, String node) {
        this.servers = servers;
        this.dispatch = dispatch;
        this.pool = pool;
        this.node = node;
    }

    void run() {
        if (!servers.isSeveral()) {
            dispatch.operateOnOne(pool, found -> found.node(node).acceptPrimary());
            return;
        }
        try {
            servers.forEach(this::requireReady, this::fail);
        } catch (Failure failure) {
            throw new Failure(
                    failure.kind(),
                    "No server was changed, since " + failed.size() + " of " + servers.urls.size()
                            + " cannot accept node " + node
                            + ". To go on without a server, stop it and leave out its --url.",
                    failure);
        }
        try {
            servers.forEach(this::accept, this::fail);
        } catch (Failure failure) {
            throw new Failure(failure.kind(), outcome(), failure);
        }
    }

    /** Refuses, with nothing changed, where it can be told beforehand that the server would. */
    private void requireReady(String url, Server server) {
        NodeSnapshot there = server.pool(pool).readNode(node);
        if (!NodeWords.answers(there)) {
            throw new Failure(Failure.Kind.REFUSED, "Node " + node + " is " + NodeWords.state(there) + " there.");
        }
    }

    private void accept(String url, Server server) {
        if (took.isEmpty() && !failed.isEmpty()) {
            dispatch.say(url + ": Not asked.");
        } else {
            dispatch.say(url + ": " + server.pool(pool).node(node).acceptPrimary());
            took.add(url);
        }
    }

    private void fail(String url, Failure failure) {
        failed.add(url);
        dispatch.say(url + ": FAILED. " + failure.getMessage());
    }

    private String outcome() {
        return took.isEmpty()
                ? "No server has accepted node " + node + ": the first failed, so the others were not asked."
                : "Node " + node + " was accepted by " + String.join(", ", took) + ", but not by "
                        + String.join(", ", failed)
                        + ", which may write to another node. Run the command again there, or suspend the pool there.";
    }
}
