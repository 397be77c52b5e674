package io.bucketpool.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A slow endpoint. Its class is copied under other numbers, so that slow requests can come from many places. */
final class Report00 implements Traffic.Work {
    private final Shop.Dao dao;

    Report00(Shop.Dao dao) {
        this.dao = dao;
    }

    @Override
    public void run() throws SQLException {
        dao.read("orders", Shop.SLOW_MILLIS, () -> {});
    }

    /** Endpoints of the classes {@code Report01}, {@code Report02} and so on, up to 99 of them. */
    static List<Traffic.Work> copies(int count, Shop.Dao dao) throws IOException, ReflectiveOperationException {
        List<Traffic.Work> reports = new ArrayList<>();
        for (int number = 1; number <= count; number++) {
            Class<?> copy = copy(String.format(Locale.ROOT, "Report%02d", number));
            reports.add(
                    (Traffic.Work) copy.getDeclaredConstructor(Shop.Dao.class).newInstance(dao));
        }
        return reports;
    }

    /** A name of the same length leaves the rest of a class file valid. */
    private static Class<?> copy(String name) throws IOException, IllegalAccessException {
        try {
            return Class.forName(Report00.class.getPackageName() + "." + name);
        } catch (ClassNotFoundException notYetCopied) {
            try (InputStream file = Report00.class.getResourceAsStream("Report00.class")) {
                String renamed = new String(file.readAllBytes(), ISO_8859_1).replace("Report00", name);
                return MethodHandles.lookup().defineClass(renamed.getBytes(ISO_8859_1));
            }
        }
    }
}
