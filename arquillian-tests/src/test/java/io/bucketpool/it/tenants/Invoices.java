package io.bucketpool.it.tenants;

import jakarta.annotation.Resource;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.Status;
import jakarta.transaction.UserTransaction;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/**
 * A multi-tenant application that relies on row-level security. A request is {@code /SOURCES/SCOPE/WAY/TENANT}.
 *
 * <p>The answer has a line for each read: the source, whose pool that is, whether the tenant was set on the session that
 * was read, and the tenant of each paid invoice that was seen.
 */
@WebServlet(value = "/*", loadOnStartup = 1)
public class Invoices extends HttpServlet {
    public enum Scope {
        COMMITTED,
        ROLLED_BACK,
        NO_TRANSACTION
    }

    private static final long serialVersionUID = 1L;

    @PersistenceContext(unitName = "plain")
    private transient EntityManager plain;

    @PersistenceContext(unitName = "xa")
    private transient EntityManager xa;

    @Resource
    private transient UserTransaction transaction;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String[] path = request.getPathInfo().split("/");
        try {
            List<Visit> visits = new ArrayList<>();
            for (String source : path[1].split("-")) {
                visits.add(new Visit(source, source.equals("xa") ? xa : plain, Way.valueOf(path[3]), path[4]));
            }
            serve(visits, Scope.valueOf(path[2]));
            for (Visit visit : visits) {
                visit.reads.forEach(response.getWriter()::println);
            }
        } catch (Exception e) {
            response.setStatus(500);
            e.printStackTrace(response.getWriter());
        }
    }

    private void serve(List<Visit> visits, Scope scope) throws Exception {
        if (scope == Scope.NO_TRANSACTION) {
            for (Visit visit : visits) {
                visit.onOneHandle();
            }
        } else {
            transaction.begin();
            try {
                for (Visit visit : visits) {
                    visit.onSeveralHandles();
                }
                if (scope == Scope.COMMITTED) {
                    transaction.commit();
                }
            } finally {
                if (transaction.getStatus() != Status.STATUS_NO_TRANSACTION) {
                    transaction.rollback();
                }
            }
        }
        // The work is over, so this is a new borrow, on which no tenant has been set.
        visits.forEach(visit -> visit.readEntities(false));
    }

    /** What one request does with one source. */
    private static final class Visit {
        final List<String> reads = new ArrayList<>();

        private final String name;
        private final DataSource source;
        private final EntityManager entities;
        private final Way way;
        private final String tenant;

        Visit(String name, EntityManager entities, Way way, String tenant) throws NamingException {
            this.name = name;
            this.source = InitialContext.doLookup("jdbc/" + name);
            this.entities = entities;
            this.way = way;
            this.tenant = tenant;
        }

        void onOneHandle() throws SQLException {
            try (Connection connection = source.getConnection()) {
                way.enter(tenant, connection);
                readRows(connection);
            }
        }

        /** The new invoice is written as the transaction ends, and the database takes it only from its tenant. */
        void onSeveralHandles() throws SQLException {
            way.enter(tenant, entities);
            // First, since until it has written, Payara's JPA reads on a second connection outside the transaction.
            readEntities(way != Way.FORGOTTEN);
            try (Connection first = source.getConnection()) {
                readRows(first);
            }
            try (Connection second = source.getConnection()) {
                readRows(second);
            }
            if (way != Way.FORGOTTEN) {
                entities.persist(new Invoice(tenant));
            }
        }

        void readEntities(boolean tenantIsSet) {
            note(
                    tenantIsSet,
                    entities
                            .createQuery("SELECT i FROM Invoice i WHERE i.paid = true", Invoice.class)
                            .getResultList()
                            .stream()
                            .map(Invoice::tenant)
                            .toList());
        }

        private void readRows(Connection connection) throws SQLException {
            List<String> tenants = new ArrayList<>();
            try (Statement statement = connection.createStatement();
                    ResultSet rows = statement.executeQuery("SELECT tenant FROM invoice WHERE paid")) {
                while (rows.next()) {
                    tenants.add(rows.getString(1));
                }
            }
            note(way != Way.FORGOTTEN, tenants);
        }

        private void note(boolean tenantIsSet, List<String> tenants) {
            String pool = source.getClass().getName().contains("bucketpool") ? "ours" : "own";
            reads.add(name + " " + pool + " " + tenantIsSet + " " + String.join(" ", tenants));
        }
    }
}
