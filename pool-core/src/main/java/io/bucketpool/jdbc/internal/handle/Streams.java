package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.internal.function.Action;
import io.bucketpool.internal.function.Call;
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
            "org.postgresql.jdbc.PgSQLXML",
            "org.sqlite.jdbc4.JDBC4ResultSet$SqliteClob");

    private Streams() {}

    static @Nullable InputStream wrap(Handle handle, GuardedLease lease, @Nullable InputStream value) {
        return value == null || isSelfContained(value) ? value : new Input(new Guard<>(handle, lease, value));
    }

    static @Nullable OutputStream wrap(Handle handle, GuardedLease lease, @Nullable OutputStream value) {
        return value == null ? null : new Output(new Guard<>(handle, lease, value));
    }

    static @Nullable Reader wrap(Handle handle, GuardedLease lease, @Nullable Reader value) {
        return value == null || isSelfContained(value) ? value : new CharacterInput(new Guard<>(handle, lease, value));
    }

    static @Nullable Writer wrap(Handle handle, GuardedLease lease, @Nullable Writer value) {
        return value == null ? null : new CharacterOutput(new Guard<>(handle, lease, value));
    }

    static boolean isSelfContained(Object value) {
        return SELF_CONTAINED.contains(value.getClass().getName());
    }

    private static final class Input extends InputStream {
        private final Guard<InputStream> guard;

        Input(Guard<InputStream> guard) {
            this.guard = guard;
        }

        @Override
        public int read() throws IOException {
            return guard.get(InputStream::read);
        }

        @Override
        public int available() throws IOException {
            return guard.get(InputStream::available);
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            return guard.get(in -> in.read(buffer, offset, length));
        }

        @Override
        public long skip(long count) throws IOException {
            return guard.get(in -> in.skip(count));
        }

        @Override
        public boolean markSupported() {
            return guard.stream.markSupported();
        }

        @Override
        public void reset() throws IOException {
            guard.perform(InputStream::reset);
        }

        @Override
        public void mark(int limit) {
            if (guard.tryEnter()) {
                try {
                    guard.stream.mark(limit);
                } finally {
                    guard.lease.exit();
                }
            }
        }

        @Override
        public void close() throws IOException {
            guard.close();
        }
    }

    private static final class Output extends OutputStream {
        private final Guard<OutputStream> guard;

        Output(Guard<OutputStream> guard) {
            this.guard = guard;
        }

        @Override
        public void write(int value) throws IOException {
            guard.perform(out -> out.write(value));
        }

        @Override
        public void write(byte[] buffer, int offset, int length) throws IOException {
            guard.perform(out -> out.write(buffer, offset, length));
        }

        @Override
        public void flush() throws IOException {
            guard.perform(OutputStream::flush);
        }

        @Override
        public void close() throws IOException {
            guard.close();
        }
    }

    private static final class CharacterInput extends Reader {
        private final Guard<Reader> guard;

        CharacterInput(Guard<Reader> guard) {
            this.guard = guard;
        }

        @Override
        public boolean ready() throws IOException {
            return guard.get(Reader::ready);
        }

        @Override
        public int read(char[] buffer, int offset, int length) throws IOException {
            return guard.get(in -> in.read(buffer, offset, length));
        }

        @Override
        public long skip(long count) throws IOException {
            return guard.get(in -> in.skip(count));
        }

        @Override
        public boolean markSupported() {
            return guard.stream.markSupported();
        }

        @Override
        public void reset() throws IOException {
            guard.perform(Reader::reset);
        }

        @Override
        public void mark(int limit) throws IOException {
            guard.perform(in -> in.mark(limit));
        }

        @Override
        public void close() throws IOException {
            guard.close();
        }
    }

    private static final class CharacterOutput extends Writer {
        private final Guard<Writer> guard;

        CharacterOutput(Guard<Writer> guard) {
            this.guard = guard;
        }

        @Override
        public void write(char[] buffer, int offset, int length) throws IOException {
            guard.perform(out -> out.write(buffer, offset, length));
        }

        @Override
        public void flush() throws IOException {
            guard.perform(Writer::flush);
        }

        @Override
        public void close() throws IOException {
            guard.close();
        }
    }

    private static final class Guard<S extends Closeable> extends ChildWrapper {
        final S stream;

        Guard(Handle handle, GuardedLease lease, S stream) {
            super(handle, lease, stream);
            this.stream = stream;
        }

        <T> T get(Call<S, T, IOException> call) throws IOException {
            try {
                beginCall();
            } catch (SQLException refusal) {
                throw new IOException(refusal.getMessage(), refusal);
            }
            return callAndExit(call);
        }

        void perform(Action<S, IOException> action) throws IOException {
            get(same -> {
                action.on(same);
                return true;
            });
        }

        void close() throws IOException {
            if (tryEnter()) {
                callAndExit(same -> {
                    try {
                        lease.physical().reachDriver();
                    } catch (SQLException e) {
                        throw new IOException(e.getMessage(), e);
                    }
                    same.close();
                    return true;
                });
            }
        }

        private <T> T callAndExit(Call<S, T, IOException> call) throws IOException {
            try {
                return call.on(stream);
            } catch (IOException e) {
                lease.judge(e);
                throw e;
            } finally {
                lease.exit();
            }
        }
    }
}
