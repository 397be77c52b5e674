package io.bucketpool.it.mill;

import jakarta.batch.operations.JobOperator;
import jakarta.batch.runtime.BatchRuntime;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** An application with a batch job, which writes 30 rows in chunks of 10. */
@WebServlet("/*")
public class Mill extends HttpServlet {
    private static final long serialVersionUID = 1L;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try {
            response.getWriter().print(answer(request.getPathInfo().substring(1).split("/")));
        } catch (Exception e) {
            response.setStatus(500);
            e.printStackTrace(response.getWriter());
        }
    }

    private static Object answer(String[] words) throws NamingException {
        if (words[0].equals("count")) {
            return count(InitialContext.doLookup("jdbc/" + words[1]));
        }
        JobOperator jobs = BatchRuntime.getJobOperator();
        return switch (words[0]) {
            case "start" -> {
                System.setProperty(Sacks.MISHAP, words[1]);
                yield jobs.start("grind", new Properties());
            }
            case "restart" -> jobs.restart(Long.parseLong(words[1]), new Properties());
            case "status" -> jobs.getJobExecution(Long.parseLong(words[1])).getBatchStatus();
            default -> throw new IllegalArgumentException(words[0]);
        };
    }

    /** How many connections can be held at once. */
    private static int count(DataSource source) {
        try (Connection held = source.getConnection()) {
            return held.isValid(0) ? 1 + count(source) : 0;
        } catch (SQLException exhausted) {
            return 0;
        }
    }
}
