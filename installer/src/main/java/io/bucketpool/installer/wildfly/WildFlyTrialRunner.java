package io.bucketpool.installer.wildfly;

import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.installer.pool.TrialRunner;
import io.bucketpool.internal.install.TrialProtocol;
import io.bucketpool.internal.install.TrialResult;
import java.io.IOException;
import java.nio.file.Path;

/** A trial in a running standalone WildFly. It deploys the adapter, unless the server has it. */
record WildFlyTrialRunner(JbossCli cli, Path rar, WildFlyScript script) implements TrialRunner {
    private static final String SYSTEM_PROPERTIES =
            "/core-service=platform-mbean/type=runtime:read-attribute(name=system-properties)";

    @Override
    public TrialResult run(PoolFile pool, String beside) throws IOException, InterruptedException {
        String trial = TrialRunner.newName();
        try {
            cli.run(script.adapter(rar) + script.trial(pool.preflightSettings(trial, beside)));
            return TrialResult.PASSED;
        } catch (IOException e) {
            String result = cli.read(SYSTEM_PROPERTIES).get(0).text(TrialProtocol.RESULT_PROPERTY);
            return TrialResult.read(
                    trial, result.contains(trial) ? result : String.valueOf(e.getMessage()), pool::scrub);
        }
    }
}
