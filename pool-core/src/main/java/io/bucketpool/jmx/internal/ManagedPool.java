package io.bucketpool.jmx.internal;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bucketpool.BucketPool;
import io.bucketpool.PoolEvent;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SessionResets;
import io.bucketpool.Setting;
import io.bucketpool.SlowQuery;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.engine.Engine;
import io.bucketpool.internal.engine.Operations;
import io.bucketpool.internal.engine.UnpooledConnection;
import io.bucketpool.internal.settings.CallerLimits;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Times;
import io.bucketpool.jmx.internal.contract.MBeanNames;
import io.bucketpool.jmx.internal.contract.PoolMXBean;
import io.bucketpool.metrics.internal.Figure;
import io.bucketpool.metrics.internal.PoolFigures;
import io.bucketpool.metrics.internal.PoolReading;
import java.security.GeneralSecurityException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.ListenerNotFoundException;
import javax.management.MBeanNotificationInfo;
import javax.management.NotificationBroadcasterSupport;
import javax.management.NotificationEmitter;
import javax.management.NotificationFilter;
import javax.management.NotificationListener;
import javax.management.ReflectionException;
import org.jspecify.annotations.Nullable;

/** The pool's MBean. Its plain attributes are the live settings, {@link PoolFigures}, {@link CallerView} and {@link HistoryView}. */
final class ManagedPool extends DescribedMBean<PoolReading> implements PoolMXBean, NotificationEmitter {
    private static final List<Figure<PoolReading>> ATTRIBUTES = Stream.of(
                    SettingAttributes.figures(), PoolFigures.ALL.stream(), CallerView.figures(), HistoryView.figures())
            .flatMap(Function.identity())
            .toList();

    private final BucketPool<?> pool;
    private final Engine<?> engine;
    private final Operations<?> operations;
    private final CredentialRotation rotation;
    private final Runnable afterChange;
    private final PasswordKey passwordKey = new PasswordKey();
    private final NotificationBroadcasterSupport listeners = new NotificationBroadcasterSupport();

    ManagedPool(BucketPool<?> pool, CredentialRotation rotation, Runnable afterChange) {
        super(MBeanNames.pool(pool.name()), PoolMXBean.class, ATTRIBUTES, afterChange);
        this.pool = pool;
        this.engine = Internals.engine(pool);
        this.operations = engine.operations;
        this.rotation = rotation;
        this.afterChange = afterChange;
        operations.knowUsersBy(JmxUser::name);
    }

    @Override
    PoolReading read() {
        return new PoolReading(pool);
    }

    @Override
    boolean isWritable(String figure) {
        return SettingAttributes.byName(figure).isPresent();
    }

    /** Keeps a password out of the server's audit log, and so too the text of a refused call, which may hold one by mistake. */
    @Override
    public Object invoke(String operation, Object[] arguments, String[] signature) throws ReflectionException {
        Object[] plain = HiddenArgument.reveal(arguments);
        if (operation.startsWith("rotateCredentials")) {
            HiddenArgument.hide(arguments, 1);
        }
        try {
            return super.invoke(operation, plain, signature);
        } catch (IllegalArgumentException refused) {
            HiddenArgument.hide(arguments, 0);
            throw refused;
        }
    }

    @Override
    public PoolSnapshot getSnapshot() {
        return pool.snapshot();
    }

    @Override
    public List<PoolEvent> getRecentEvents() {
        return pool.recentEvents();
    }

    @Override
    public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
        if (SettingAttributes.byName(attribute.getName()).isEmpty()) {
            throw new AttributeNotFoundException(notWritable(attribute));
        }
        setAttributes(new AttributeList(List.of(attribute)));
    }

    /** One change: where JMX would skip a bad attribute in silence and set the rest, this refuses them all. */
    @Override
    public AttributeList setAttributes(AttributeList attributes) {
        Map<String, String> changes = new LinkedHashMap<>();
        for (Attribute attribute : attributes.asList()) {
            Setting setting = SettingAttributes.byName(attribute.getName())
                    .orElseThrow(() -> new IllegalArgumentException(notWritable(attribute)));
            TypedChanges.putOnce(changes, setting, String.valueOf(attribute.getValue()));
        }
        operations.configure(changes);
        afterChange.run();
        return getAttributes(
                attributes.asList().stream().map(Attribute::getName).toArray(String[]::new));
    }

    private static String notWritable(Attribute attribute) {
        return SafeText.value(attribute.getName()) + " is refused: it is not a writable attribute";
    }

    @Override
    public String configure(@Nullable String changes) {
        Map<String, String> typed = TypedChanges.parse(requireNonNullElse(changes, ""));
        ChangeReport report = ChangeReport.of(pool, typed);
        operations.configure(typed);
        return report.applied()
                + (typed.containsKey(Setting.CALLER_LIMITS.key())
                        ? CallerView.unmatched(pool.snapshot().callers())
                        : "");
    }

    @Override
    public String limitCaller(@Nullable String code, int most) {
        String typed = requireNonNullElse(code, "");
        CallerView.checkLimitable(pool.snapshot(), typed);
        operations.limitCaller(typed, most);
        return CallerView.limited(pool.snapshot().callers(), CallerLimits.code(typed));
    }

    @Override
    public List<String> borrowsOf(@Nullable String caller) {
        return CallerView.borrows(pool.snapshot(), requireNonNullElse(caller, ""));
    }

    @Override
    public String preview(@Nullable String changes) {
        return ChangeReport.of(pool, TypedChanges.parse(requireNonNullElse(changes, "")))
                .previewed();
    }

    @Override
    public List<String> getChangedSettings() {
        return engine.tuning.changed(pool.settings()).entrySet().stream()
                .map(Object::toString)
                .toList();
    }

    @Override
    public List<SessionResets.Cause> getSessionResetCauses() {
        return engine.sessionResets().causes();
    }

    @Override
    public List<String> getSavedSettings() {
        return engine.tuning.saved().entrySet().stream().map(Object::toString).toList();
    }

    @Override
    public String getTuningProblem() {
        return engine.tuning.problem();
    }

    @Override
    public boolean getBucketSizeGiven() {
        return pool.settings().isBucketSizeGiven();
    }

    @Override
    public String getSessionProblem() {
        return engine.sessionResets().problem();
    }

    @Override
    public boolean getLiveCredentials() {
        return engine.pool.database != null && engine.pool.database.hasLiveCredentials();
    }

    @Override
    public String getReturnFailure() {
        return engine.pool.lostReturns.cause();
    }

    @Override
    public String save() {
        return operations.save();
    }

    @Override
    public String forget() {
        return operations.forget();
    }

    @Override
    public String sweep() {
        return operations.sweep();
    }

    @Override
    public String defragment() {
        return operations.defragment();
    }

    @Override
    public void flush() {
        operations.flush();
    }

    @Override
    public void suspend() {
        operations.suspend();
    }

    @Override
    public void resume() {
        operations.resume();
    }

    @Override
    public void drain() {
        operations.drain();
    }

    @Override
    public void abort(long connectionId) {
        operations.abort(BorrowId.bare(connectionId));
    }

    @Override
    public void cancel(long connectionId) {
        operations.cancel(BorrowId.bare(connectionId));
    }

    @Override
    public void abortBorrow(@Nullable String borrowId) {
        operations.abort(BorrowId.parse(requireNonNullElse(borrowId, "")));
    }

    @Override
    public void cancelBorrow(@Nullable String borrowId) {
        operations.cancel(BorrowId.parse(requireNonNullElse(borrowId, "")));
    }

    @Override
    public String stack(long connectionId) {
        return operations.stack(connectionId);
    }

    @Override
    public List<SlowQuery> getSlowQueries() {
        return engine.slowQueries();
    }

    @Override
    public String testConnection() {
        long start = System.nanoTime();
        try {
            UnpooledConnection<?> connection = engine.connectUnpooled();
            long taken = millisSince(start);
            connection.close();
            return "Connected in " + Times.words(taken) + ".";
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            return TEST_FAILED + Times.words(millisSince(start)) + ": " + messageOf(e);
        }
    }

    private static long millisSince(long nanoTime) {
        return NANOSECONDS.toMillis(System.nanoTime() - nanoTime);
    }

    @Override
    public void rotateCredentials(@Nullable String user, @Nullable String password) throws Exception {
        if (user == null || password == null) {
            throw new IllegalArgumentException("The credentials are refused: give both a user and a password");
        }
        rotation.rotate(user, password);
    }

    @Override
    public String passwordKey() throws GeneralSecurityException {
        return passwordKey.renew();
    }

    @Override
    public void rotateCredentialsSealed(@Nullable String user, @Nullable String sealedPassword) throws Exception {
        rotateCredentials(user, passwordKey.open(requireNonNullElse(sealedPassword, "")));
    }

    void emit(PoolEvent event) {
        listeners.sendNotification(Notifications.of(name(), event));
    }

    @Override
    public MBeanNotificationInfo[] getNotificationInfo() {
        return Notifications.info();
    }

    @Override
    public void addNotificationListener(NotificationListener listener, NotificationFilter filter, Object handback) {
        listeners.addNotificationListener(listener, filter, handback);
    }

    @Override
    public void removeNotificationListener(NotificationListener listener) throws ListenerNotFoundException {
        listeners.removeNotificationListener(listener);
    }

    @Override
    public void removeNotificationListener(NotificationListener listener, NotificationFilter filter, Object handback)
            throws ListenerNotFoundException {
        listeners.removeNotificationListener(listener, filter, handback);
    }
}
