package io.bucketpool.jdbc.internal.handle;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A driver's streams, which may talk over the connection, behind the same guard as everything else. */
final class Streams {
    /** These streams and large objects hold all of their data, and can neither use a connection nor lead to one. They need no guard. */
    private static final Set<String> SELF_CONTAINED = Set.of(
            "java.io.ByteArrayInputStream",
            "java.io.CharArrayReader",
            "java.io.StringReader",
            "com.mysql.cj.jdbc.Blob",
            "com.mysql.cj.jdbc.Clob",
            "com.mysql.cj.jdbc.NClob",
            "org.mariadb.jdbc.MariaDbBlob",
            "org.mariadb.jdbc.MariaDbClob",
            "org.postgresql.jdbc.PgSQLXML");

    private Streams() {}

    static @Nullable InputStream wrap(Handle handle, GuardedLease lease, @Nullable InputStream value) {
        return value == null || isSelfContained(value)
                ? value
                : new Input(new ChildWrapper(handle, lease, value), value);
    }

    static @Nullable OutputStream wrap(Handle handle, GuardedLease lease, @Nullable OutputStream value) {
        return value == null ? null : new Output(new ChildWrapper(handle, lease, value), value);
    }

    static @Nullable Reader wrap(Handle handle, GuardedLease lease, @Nullable Reader value) {
        return value == null || isSelfContained(value)
                ? value
                : new CharacterInput(new ChildWrapper(handle, lease, value), value);
    }

    static @Nullable Writer wrap(Handle handle, GuardedLease lease, @Nullable Writer value) {
        return value == null ? null : new CharacterOutput(new ChildWrapper(handle, lease, value), value);
    }

    static boolean isSelfContained(Object value) {
        return SELF_CONTAINED.contains(value.getClass().getName());
    }

    private static final class Input extends InputStream {
        private final ChildWrapper guard;
        private final InputStream target;

        Input(ChildWrapper guard, InputStream target) {
            this.guard = guard;
            this.target = target;
        }

        @Override
        public int read() throws IOException {
            return call(guard, target::read);
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            return call(guard, () -> target.read(buffer, offset, length));
        }

        @Override
        public int available() throws IOException {
            return call(guard, target::available);
        }

        @Override
        public long skip(long count) throws IOException {
            return call(guard, () -> target.skip(count));
        }

        @Override
        public boolean markSupported() {
            return target.markSupported();
        }

        @Override
        public void reset() throws IOException {
            run(guard, target::reset);
        }

        @Override
        public void mark(int limit) {
            if (guard.tryEnter()) {
                try {
                    target.mark(limit);
                } finally {
                    guard.lease.exit();
                }
            }
        }

        @Override
        public void close() throws IOException {
            release(guard, target);
        }
    }

    private static final class Output extends OutputStream {
        private final ChildWrapper guard;
        private final OutputStream target;

        Output(ChildWrapper guard, OutputStream target) {
            this.guard = guard;
            this.target = target;
        }

        @Override
        public void write(int value) throws IOException {
            run(guard, () -> target.write(value));
        }

        @Override
        public void write(byte[] buffer, int offset, int length) throws IOException {
            run(guard, () -> target.write(buffer, offset, length));
        }

        @Override
        public void flush() throws IOException {
            run(guard, target::flush);
        }

        @Override
        public void close() throws IOException {
            release(guard, target);
        }
    }

    private static final class CharacterInput extends Reader {
        private final ChildWrapper guard;
        private final Reader target;

        CharacterInput(ChildWrapper guard, Reader target) {
            this.guard = guard;
            this.target = target;
        }

        @Override
        public int read(char[] buffer, int offset, int length) throws IOException {
            return call(guard, () -> target.read(buffer, offset, length));
        }

        @Override
        public boolean ready() throws IOException {
            return call(guard, target::ready);
        }

        @Override
        public long skip(long count) throws IOException {
            return call(guard, () -> target.skip(count));
        }

        @Override
        public boolean markSupported() {
            return target.markSupported();
        }

        @Override
        public void reset() throws IOException {
            run(guard, target::reset);
        }

        @Override
        public void mark(int limit) throws IOException {
            run(guard, () -> target.mark(limit));
        }

        @Override
        public void close() throws IOException {
            release(guard, target);
        }
    }

    private static final class CharacterOutput extends Writer {
        private final ChildWrapper guard;
        private final Writer target;

        CharacterOutput(ChildWrapper guard, Writer target) {
            this.guard = guard;
            this.target = target;
        }

        @Override
        public void write(char[] buffer, int offset, int length) throws IOException {
            run(guard, () -> target.write(buffer, offset, length));
        }

        @Override
        public void flush() throws IOException {
            run(guard, target::flush);
        }

        @Override
        public void close() throws IOException {
            release(guard, target);
        }
    }

    private static <T> T call(ChildWrapper guard, Call<T> call) throws IOException {
        try {
            guard.beginCall();
        } catch (SQLException refusal) {
            throw new IOException(refusal.getMessage(), refusal);
        }
        return callAndExit(guard.lease, call);
    }

    private static void run(ChildWrapper guard, Action action) throws IOException {
        call(guard, action);
    }

    private static void release(ChildWrapper guard, Closeable target) throws IOException {
        if (guard.tryEnter()) {
            callAndExit(guard.lease, (Action) target::close);
        }
    }

    private static <T> T callAndExit(GuardedLease lease, Call<T> call) throws IOException {
        try {
            return call.get();
        } catch (IOException e) {
            lease.judge(e);
            throw e;
        } finally {
            lease.exit();
        }
    }

    private interface Call<T> {
        T get() throws IOException;
    }

    private interface Action extends Call<Boolean> {
        void run() throws IOException;

        @Override
        default Boolean get() throws IOException {
            run();
            return true;
        }
    }
}
