package io.bucketpool.internal.callers;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How stacks become callers, and what those are called. Stacks are written outermost first. */
class CallerTableTest {
    private final CallerTable table = new CallerTable();

    @Test
    void frameworksProxiesFiltersAndRecursionMakeNoDifference() {
        Caller plain = find("com.shop.Reports.monthly com.shop.Dao.query");

        Caller wrapped = find("""
                java.lang.Thread.run com.shop.Auth.doFilter jdk.internal.reflect.GeneratedMethodAccessor7.invoke
                com.shop.Reports$$SpringCGLIB$$0.monthly com.shop.Reports.monthly com.shop.Reports.lambda$monthly$0
                com.shop.Dao$Proxy$_$$_WeldSubclass.query com.shop.Dao.query com.shop.Dao.query
                org.hibernate.Session.list io.bucketpool.jdbc.BucketDataSource.getConnection""");

        assertThat(wrapped).isSameAs(plain);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "com.shop.Orders$$SpringCGLIB$$0",
                "com.shop.Orders$$EnhancerBySpringCGLIB$$5f3a09c1",
                "com.shop.Orders$Proxy$_$$_WeldSubclass",
                "com.shop.Orders$$$view12",
                "com.shop.__EJB31_Generated__Orders__Intf____Bean__"
            })
    void aProxyThatBorrowsOutsideItsBeansMethodStandsForThatMethod(String proxy) {
        Caller inProxy = find(proxy + ".place org.hibernate.Session.flush");
        Caller inBean =
                find(proxy + ".place " + proxy + ".CGLIB$place$0 " + proxy + ".place$$super com.shop.Orders.place");

        assertThat(inProxy.site.frames()).containsExactly("com.shop.Orders.place");
        assertThat(inProxy.site.isUnder("Orders.place")).isTrue();
        assertThat(inBean).isSameAs(inProxy);
    }

    @Test
    void aCallerIsNamedByWhatTellsItFromTheOthers() {
        Caller report = find("com.shop.Router.route com.shop.Reports.monthly com.shop.Dao.query");
        assertThat(table.name(report)).isEqualTo("com.shop.Router.route > Reports.monthly > Dao.query");

        Caller insert = find("com.shop.Router.route com.shop.Orders.place com.shop.Dao.insert");
        Caller query = find("com.shop.Router.route com.shop.Orders.place com.shop.Dao.query");

        assertThat(table.name(report)).isEqualTo("com.shop.Reports.monthly");
        assertThat(table.name(insert)).isEqualTo("com.shop.Orders.place > Dao.insert");
        assertThat(table.name(query)).isEqualTo("com.shop.Orders.place > Dao.query");
    }

    @Test
    void theMethodToLimitIsOneThatTheQuickCallersDoNotShare() {
        find("com.shop.Nightly.run com.shop.Dao.query");
        Caller report = find("com.shop.Router.route com.shop.Reports.monthly com.shop.Dao.query");
        Caller order = find("com.shop.Router.route com.shop.Orders.place com.shop.Dao.query");

        assertThat(table.method(report, List.of(order))).isEqualTo("com.shop.Reports.monthly");
    }

    @Test
    void namesDifferEvenWhereOnlyPackagesDo() {
        Caller one = find("com.shop.Job.run com.shop.a.Dao.query");
        Caller other = find("com.shop.Job.run com.shop.b.Dao.query");
        find("com.shop.Main.main");

        assertThat(table.name(one)).isNotEqualTo(table.name(other));
    }

    @Test
    void aFrameworkThatBorrowsForItselfIsNamed() {
        assertThat(table.name(find("java.lang.Thread.run org.quartz.JobStore.poll")))
                .isEqualTo("org.quartz.JobStore.poll");
        assertThat(table.name(table.find(new CallSite()))).isEqualTo("unknown code");
    }

    @Test
    void oddCharactersNeverReachAName() {
        CallSite site = new CallSite(new StackTraceElement("com.shop.Job$1", "a b\u001B'; rm", null, 1));

        assertThat(table.name(table.find(site))).isEqualTo("com.shop.Job.1.a_b____rm");
    }

    @Test
    void generatedCodeCannotFillTheTableOrPushOutACallerThatIsInUse() {
        Caller orders = find("com.shop.Orders.place");

        for (int script = 0; script < 5_000; script++) {
            find("Script" + script + ".run");
            assertThat(script % 100 > 0 ? orders : find("com.shop.Orders.place"))
                    .isSameAs(orders);
        }

        assertThat(table.all()).hasSize(256);
    }

    @ParameterizedTest
    @CsvSource({
        "com.shop, true",
        "com.sho, false",
        "shop, false",
        "com.shop.Reports, true",
        "com.shop.Report, false",
        "com.shop.Reports.Page.render, true",
        "Reports.monthly, true",
        "Reports.month, false",
        "org.springframework.batch, true"
    })
    void aLimitMatchesWholeWordsOfAnyFrame(String code, boolean under) {
        Caller caller =
                find("org.springframework.batch.Step.run com.shop.Reports.monthly com.shop.Reports$Page.render");

        assertThat(caller.site.isUnder(code)).isEqualTo(under);
    }

    private Caller find(String stack) {
        List<String> frames = Arrays.asList(stack.split("\\s+"));
        Collections.reverse(frames);
        return table.find(new CallSite(frames.stream()
                .map(frame -> new StackTraceElement(
                        frame.substring(0, frame.lastIndexOf('.')),
                        frame.substring(frame.lastIndexOf('.') + 1),
                        null,
                        1))
                .toArray(StackTraceElement[]::new)));
    }
}
