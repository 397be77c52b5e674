package io.bucketpool.jdbc.fleets;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.jdbc.fleets.FleetMember.Build;
import io.bucketpool.testing.Prerequisite;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Members of this code in one fleet with members of the first release, which is built from the repository's history. */
@Tag("exhaustive")
class FleetUpgradeTest extends RealFleet {
    private static final String RELEASE = "5002edf";
    private static final String MEMBER = "io.bucketpool.jdbc.internal.FleetMember";
    private static final Path COPY = Path.of("target", "release-" + RELEASE).toAbsolutePath();

    private static Build released;

    @BeforeAll
    @Timeout(900)
    static void buildTheRelease() throws Exception {
        Path target = COPY.resolve("pool-core/target");
        if (!Files.exists(target.resolve("test-classes/" + MEMBER.replace('.', '/') + ".class"))) {
            Path git = Prerequisite.onThePath("git", "git is not installed, so the first release cannot be built");
            Path maven =
                    Prerequisite.onThePath("mvn", "Maven is not on the path, so the first release cannot be built");
            Path archive = Files.createDirectories(COPY).resolve("source.tar");
            if (!run(Path.of(".."), git.toString(), "archive", "--output=" + archive, RELEASE)) {
                Prerequisite.missing("The history lacks commit " + RELEASE + " (try git fetch --unshallow)");
            }
            assertThat(run(COPY, "tar", "-xf", archive.toString())
                            && run(COPY, maven.toString(), "-B", "-q", "test-compile", "-pl", "pool-core"))
                    .as("the build, whose log is in " + COPY)
                    .isTrue();
        }
        Stream<String> libraries = Stream.of(
                        System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> entry.endsWith(".jar"));
        String classPath = Stream.concat(Stream.of(target + "/classes", target + "/test-classes"), libraries)
                .collect(joining(File.pathSeparator));
        released = new Build(classPath, MEMBER);
    }

    @ParameterizedTest
    @EnumSource
    void theLoadMovesBothWaysWhileTheServersAreUpgradedInTurn(Kind kind) throws Exception {
        launch(kind);
        String url = server.url(DATABASE);
        FleetMember old = memberOf(released, url);
        FleetMember replaced = memberOf(released, url);
        loadEvenly(List.of(old, replaced));

        replaced.load(0);
        replaced.close();
        awaitOpen(old, LIMIT);
        FleetMember upgraded = member(url);
        awaitOpen(upgraded, FLOOR);
        awaitOpen(old, LIMIT - FLOOR);
        judge.settleAt(LIMIT + 2);
        loadEvenly(List.of(old, upgraded));

        old.load(0);
        awaitOpen(upgraded, LIMIT);
        loadEvenly(List.of(old, upgraded));

        // The new member now has all, and is quiet. It must hear the old one, which rings no bell.
        old.load(0);
        awaitOpen(upgraded, LIMIT);
        upgraded.load(0);
        eventually().during(Duration.ofSeconds(6)).until(() -> upgraded.report().open() == LIMIT);
        old.load(20);
        awaitOpen(old, LIMIT - FLOOR);
        awaitOpen(upgraded, FLOOR);

        assertThat(old.report().failed() + upgraded.report().failed()).isZero();
        judge.assertMostLent().isEqualTo(LIMIT);
        judge.assertMostInAll().isEqualTo(LIMIT + 2);
    }

    @ParameterizedTest
    @EnumSource
    void theLowerLimitHoldsWhicheverReleaseHasIt(Kind kind) throws Exception {
        launch(kind);
        String url = server.url(DATABASE);
        for (List<Build> lowerAndHigher : List.of(List.of(released, Build.PRESENT), List.of(Build.PRESENT, released))) {
            try (FleetMember lower = memberOf(lowerAndHigher.get(0), url)) {
                awaitOpen(lower, FLOOR);
                try (FleetMember higher = memberOf(lowerAndHigher.get(1), url, "sharedLimit=" + 2 * LIMIT)) {
                    loadEvenly(List.of(lower, higher));
                    judge.settleAt(LIMIT + 2);
                }
            }
            eventually().until(() -> server.sessions(DATABASE) == 0);
        }
        judge.assertMostLent().isEqualTo(LIMIT);
    }

    private static boolean run(Path folder, String... command) throws Exception {
        return new ProcessBuilder(command)
                        .directory(folder.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(COPY.resolve("build.log").toFile())
                        .start()
                        .waitFor()
                == 0;
    }
}
