package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.bucketpool.it.app.Clerk;
import io.bucketpool.it.app.Jndi;
import io.bucketpool.it.app.Office;
import io.bucketpool.it.app.Patience;
import io.bucketpool.it.app.PoolControls;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import javax.management.openmbean.CompositeData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Callers behind EJBs, JPA and XA transactions. */
public class CallersIT extends InServer {
    private static final String OFFICE = Office.class.getName();
    private static final String PERSIST = Clerk.class.getName() + ".persist";

    private final PoolControls pool = PoolControls.of("east");
    private final CountDownLatch goOn = new CountDownLatch(1);
    private final List<Future<String>> requests = new ArrayList<>();
    private Office office;

    @BeforeEach
    void lookUpOffice() {
        office = Jndi.lookUp("java:module/Office");
    }

    @AfterEach
    void finishRequests() throws Exception {
        goOn.countDown();
        for (Future<String> request : requests) {
            request.get(Patience.SECONDS, SECONDS);
        }
    }

    @Test
    void callersAreToldApartAndNamedByTheApplicationsOwnMethods() throws Exception {
        requests.addAll(List.of(office.report(goOn), office.report(goOn), office.order(goOn)));

        eventually()
                .untilAsserted(() -> assertThat(callersUnder(OFFICE))
                        .filteredOn(caller -> !caller.get("holding").equals(0))
                        .extracting(caller -> caller.get("name"), CallersIT::frames, caller -> caller.get("holding"))
                        .containsExactlyInAnyOrder(
                                tuple(OFFICE + ".report", List.of(OFFICE + ".report", PERSIST), 2),
                                tuple(OFFICE + ".order", List.of(OFFICE + ".order", PERSIST), 1)));
    }

    @Test
    void moreThreadsThanConnectionsAllGetThroughAnInnerTransaction() throws Exception {
        assertThat(clerk.isPersisted("opens the pool")).isFalse();
        Object size = pool.get("MaxPoolSize");
        pool.set("MaxPoolSize", 4);
        try {
            while (requests.size() < 8) {
                requests.add(office.pay(goOn));
            }
            eventually().until(() -> pool.count("InUse") + pool.count("Waiting") == 8);
            finishRequests();
        } finally {
            pool.set("MaxPoolSize", size);
        }

        for (Future<String> request : requests) {
            assertThat(clerk.isPersisted(request.get())).isTrue();
            assertThat(clerk.isPersisted("audit of " + request.get())).isTrue();
        }
        assertThat(callersUnder(OFFICE + ".pay"))
                .filteredOn(CallersIT::nests)
                .extracting(CallersIT::frames)
                .containsExactly(List.of(OFFICE + ".pay", PERSIST + "InOwnTransaction", PERSIST));
    }

    /** A quiet pool reads the stacks of only some borrows, and of every nested one. */
    @Test
    void plainRequestsAreNotTakenForNesting() {
        eventually().untilAsserted(() -> {
            office.amend().get();
            office.file().get();

            assertThat(callersUnder(OFFICE + ".amend")).isNotEmpty().noneMatch(CallersIT::nests);
            assertThat(callersUnder(OFFICE + ".file")).isNotEmpty().noneMatch(CallersIT::nests);
        });
    }

    @Test
    void aBorrowInTheContainersCommitIsNamedByTheBeansMethod() throws Exception {
        // Under a limit, every stack is read.
        pool.set("CallerLimits", PERSIST + "AtCommit:1");
        try {
            eventually().untilAsserted(() -> {
                office.file().get();

                assertThat(callersUnder(OFFICE + ".file"))
                        .extracting(CallersIT::frames, caller -> caller.get("limit"))
                        .contains(tuple(List.of(OFFICE + ".file", PERSIST + "AtCommit"), PERSIST + "AtCommit:1"));
            });
        } finally {
            pool.set("CallerLimits", "none");
        }
    }

    private List<CompositeData> callersUnder(String code) throws Exception {
        CompositeData callers = (CompositeData) ((CompositeData) pool.get("Snapshot")).get("callers");
        return Arrays.stream((CompositeData[]) callers.get("callers"))
                .filter(caller -> frames(caller).stream().anyMatch(frame -> frame.startsWith(code)))
                .toList();
    }

    private static boolean nests(CompositeData caller) {
        return (Boolean) caller.get("nests");
    }

    private static List<String> frames(CompositeData caller) {
        return List.of((String[]) caller.get("frames"));
    }
}
