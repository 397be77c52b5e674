package io.bucketpool.jdbc.outages;

/** The SQL that MariaDB and MySQL share. */
abstract class MySqlFamilyOutageContract extends OutageContract {
    @Override
    String createUserSql(String user, String password) {
        return "CREATE USER " + user + " IDENTIFIED BY '" + password + "'";
    }

    @Override
    String limitConnectionsSql(String user, int most) {
        return "ALTER USER " + user + " WITH MAX_USER_CONNECTIONS " + Math.max(0, most);
    }

    @Override
    String makeReadOnlySql(String database) {
        return "SET GLOBAL read_only = 1";
    }
}
