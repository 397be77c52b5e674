package io.bucketpool.jdbc.sessions;

import io.bucketpool.jdbc.internal.JdbcPool;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.LockModeType;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Version;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import org.hibernate.SessionFactory;
import org.hibernate.jpa.HibernatePersistenceConfiguration;
import org.springframework.jdbc.datasource.AbstractDataSource;

/** An ordinary application, whose SQL is whatever Hibernate writes for the database. */
final class HibernateShop implements AutoCloseable {
    private static final List<String> QUERIES = List.of(
            "from Sale s join fetch s.buyer where s.id in (1, 2) order by s.made desc nulls last limit 5 offset 1",
            "select count(distinct b), max(s.total), avg(s.total) from Sale s left join s.buyer b group by b.name",
            "from Buyer b where lower(trim(b.name)) like 'a%' escape '\\' or b.name ilike 'b%'",
            "from Buyer b where exists (select 1 from Sale s where s.buyer = b) and length(b.name) between 1 and 9",
            "select concat(substring(name, 1, 2), str(id)), locate('a', name), coalesce(nullif(name, ''), '-') from Buyer",
            "select year(made), made + 3 day, (local date - made) by day, format(made as 'yyyy'), local datetime from Sale",
            "select case when total > 1 then round(sqrt(abs(total)), 1) else mod(id, 2) end, cast(id as String) from Sale",
            "select row_number() over (partition by buyer order by id), sum(total) over () from Sale",
            "select listagg(name, ',') within group (order by name), count(*) filter (where id > 0) from Buyer",
            "with big as (select id as id from Sale where total > 1) select big.id from big big",
            "select d.n from (select name as n from Buyer union select 'x' as n) d");

    private final SessionFactory factory;

    @Entity(name = "Buyer")
    static class Buyer {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        Long id;

        String name = "Ann";
    }

    @Entity(name = "Sale")
    static class Sale {
        @Id
        @GeneratedValue
        Long id;

        @Version
        int version;

        @ManyToOne
        Buyer buyer;

        double total;
        LocalDate made = LocalDate.EPOCH;
    }

    HibernateShop(JdbcPool pool) {
        factory = new HibernatePersistenceConfiguration("shop")
                .managedClasses(Buyer.class, Sale.class)
                .property("jakarta.persistence.nonJtaDataSource", new AbstractDataSource() {
                    @Override
                    public Connection getConnection() throws SQLException {
                        return pool.getConnection();
                    }

                    @Override
                    public Connection getConnection(String user, String password) throws SQLException {
                        return getConnection();
                    }
                })
                .property("hibernate.hbm2ddl.auto", "create-only")
                .property("hibernate.jdbc.batch_size", 10)
                .property("hibernate.use_sql_comments", true)
                .createEntityManagerFactory();
    }

    void trade() {
        Sale sale = new Sale();
        sale.buyer = new Buyer();
        factory.inTransaction(session -> {
            session.persist(sale.buyer);
            session.persist(sale);
        });
        factory.inTransaction(session -> session.find(Sale.class, sale.id, LockModeType.PESSIMISTIC_WRITE).total++);
        for (String query : QUERIES) {
            factory.inTransaction(session ->
                    session.createSelectionQuery(query, Object[].class).list());
        }
        factory.inTransaction(session -> session.createMutationQuery("delete from Sale where buyer.name = 'Ann'")
                .executeUpdate());
    }

    @Override
    public void close() {
        factory.close();
    }
}
