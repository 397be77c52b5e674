package io.bucketpool.rar.install;

import java.io.IOException;
import java.nio.file.Path;

/** A trial in a running standalone WildFly. It deploys the adapter, unless the server has it. */
record WildFlyTrial(JbossCli cli, Path rar, WildFlyScript script) implements Trial {
    private static final String SYSTEM_PROPERTIES =
            "/core-service=platform-mbean/type=runtime:read-attribute(name=system-properties)";

    @Override
    public Verdict of(PoolFile pool, String beside) throws IOException, InterruptedException {
        String trial = Verdict.newTrialName();
        try {
            cli.run(script.adapter(rar) + script.trial(pool.preflightSettings(trial, beside)));
            return Verdict.PASSED;
        } catch (IOException e) {
            String verdict = cli.read(SYSTEM_PROPERTIES).get(0).text("bucketpool.preflight");
            return Verdict.failed(
                    trial, verdict.contains(trial) ? verdict : pool.scrub(String.valueOf(e.getMessage())));
        }
    }
}
