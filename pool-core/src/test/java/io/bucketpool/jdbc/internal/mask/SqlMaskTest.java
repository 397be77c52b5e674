package io.bucketpool.jdbc.internal.mask;

import static io.bucketpool.jdbc.internal.mask.SqlMask.MYSQL;
import static io.bucketpool.jdbc.internal.mask.SqlMask.SQL_SERVER;
import static io.bucketpool.jdbc.internal.mask.SqlMask.STANDARD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlMaskTest {
    /** The percent sign stands for the secret. */
    private static final List<String> COMMANDS = """
            ALTER USER app IDENTIFIED BY % REPLACE %
            CREATE USER app IDENTIFIED WITH plugin AS %
            GRANT CONNECT TO app IDENTIFIED BY %
            CREATE DATABASE LINK far CONNECT TO app IDENTIFIED BY % USING %
            CREATE ROLE app WITH LOGIN ENCRYPTED PASSWORD %
            CREATE LOGIN app WITH PASSWORD = % , CHECK_POLICY = OFF
            ALTER USER app SET PASSWORD %
            ALTER ROLE app SET app.key TO %
            ALTER SYSTEM SET app.key = %
            CREATE USER MAPPING FOR app SERVER far OPTIONS ( PASSWORD % )
            OPEN MASTER KEY DECRYPTION BY PASSWORD = %
            CHANGE MASTER TO MASTER_PASSWORD = %
            SET PASSWORD %
            SET PASSWORD FOR app = PASSWORD( % )
            SET ENCRYPTION PASSWORD = %
            SET app.key = %
            SET LOCAL app.key TO % , %
            SET @a = % , @b := %
            SET ROLE %
            CALL login( % , key => % )
            { ? = CALL auth.login( % ) }
            EXEC sp_addlogin bob , %
            EXECUTE master..sp_password @old = % , @new = %
            INSERT INTO t EXEC fill %
            PRAGMA key = %
            """.lines().toList();

    private static final List<String> SECRETS = """
            secret
            "secret"
            "a ""secret"" b"
            'a '' secret'
            N'secret'
            E'a\\' secret'
            U&'secret'
            _utf8mb4'secret'
            q'[it's secret]'
            NQ'!a' secret!'
            [a secret]
            `a secret`
            $$a secret$$
            $тайна$ a $$ secret $тайна$
            $987.65
            £987
            -9.987e+5
            0x987F
            1_987
            тайна
            my-secret!
            p@secret#987
            a.secret
            """.lines().toList();

    static Stream<Arguments> statements() {
        return Stream.of(
                arguments(
                        STANDARD,
                        "SELECT a1, \"B 2\" FROM t3\n  WHERE x = 'it''s' AND y>-1.5e+3",
                        "SELECT a1, \"B 2\" FROM t3 WHERE x = ? AND y>-?"),
                arguments(STANDARD, "VALUES (?, $1, .5, 0x1F, E'a', '', NULL)", "VALUES (?, $1, ?, ?, E?, ?, NULL)"),
                arguments(STANDARD, "SELECT $$a'b$$, $x$ $$ $x$, v$session", "SELECT ?, ?, v$session"),
                arguments(
                        STANDARD,
                        "/* Ann's */ SELECT j #> '{a}' -- Bob's\r\nFROM t",
                        "/* ? */ SELECT j #> ? /* ? */ FROM t"),
                arguments(STANDARD, "SELECT ARRAY['a]b'], E'c\\' secret'", "SELECT ARRAY[?], E..."),
                arguments(STANDARD, "SELECT 1 /* a /* b */ secret */", "SELECT ?..."),
                arguments(STANDARD, "SELECT q'[it's secret]'", "SELECT..."),
                arguments(STANDARD, "SELECT a // Ann's\nWHERE b = 'secret'", "SELECT a..."),
                arguments(STANDARD, "SET PASSWORD = \"secret\"", "SET PASSWORD = ?"),
                arguments(STANDARD, "SELECT 'secret", "SELECT..."),
                arguments(STANDARD, "SELECT $a$ secret", "SELECT..."),
                arguments(STANDARD, "ALTER USER app IDENTIFIED BY secret", "ALTER USER app..."),
                arguments(STANDARD, "CREATE USER app PASSWORD \"secret\"", "CREATE USER app PASSWORD ?"),
                arguments(STANDARD, "SELECT \"\u202E<html>\"", "SELECT \"\\u202E<html>\""),
                arguments(MYSQL, "SELECT `it's`, \"secret\" # secret\nFROM t", "SELECT `it's`, ? /* ? */ FROM t"),
                arguments(MYSQL, "SELECT 1--'a\nsecret'", "SELECT ?..."),
                arguments(SQL_SERVER, "SELECT [it's], N'secret' FROM #t", "SELECT [it's], N? FROM #t"),
                arguments(SQL_SERVER, "SELECT [a]]'], 'secret'", "SELECT..."),
                arguments(
                        SQL_SERVER,
                        "UPDATE t SET pay = $98765.43, b = £7, c = $12",
                        "UPDATE t SET pay = $?, b = £?, c = $?"),
                arguments(SQL_SERVER, "EXEC sp_addlogin bob, hunter2", "EXEC sp_addlogin ?, ?"),
                arguments(SQL_SERVER, "sp_addlogin bob, password", "sp_addlogin ?, ?"),
                arguments(
                        SQL_SERVER,
                        "SELECT 1 EXEC @r = dbo.p @pw = [a b], @n = p@ss#1",
                        "SELECT ? EXEC @r = dbo.p @pw = ?, @n = ?"),
                arguments(SQL_SERVER, "EXECUTE AS USER = 'bob'", "EXECUTE AS USER = ?"),
                arguments(STANDARD, "SET app.key = \"SECRET\"", "SET app.key = ?"),
                arguments(
                        STANDARD, "SELECT $ключ$secret$ключ$, $कुंजी$secret$कुंजी$, $🔑$secret$🔑$", "SELECT ?, ?, ?"),
                arguments(STANDARD, "SELECT 'O'Brien secret', 'O'Neil'", "SELECT..."),
                arguments(STANDARD, "SELECT 'the Smiths' secret' FROM t", "SELECT ?..."),
                arguments(STANDARD, "SELECT `it's`, ' secret'", "SELECT..."),
                arguments(STANDARD, "SELECT ‘secret’, ٤٢", "SELECT..."),
                arguments(STANDARD, "SELECT ٤٢, $98765.43", "SELECT ?, $?"),
                arguments(MYSQL, "SELECT '''it' secret ' s'''", "SELECT..."),
                arguments(MYSQL, "/*! SET @a = 'b*/ secret' */", "..."),
                arguments(STANDARD, "SET ROLE tenant_a", "SET ROLE ?"),
                arguments(
                        STANDARD,
                        "SET search_path = \"a\"; set local time zone utc",
                        "SET search_path = ?; set local time zone ?"),
                arguments(STANDARD, "SET SESSION search_path TO a, public", "SET SESSION search_path TO ?, ?"),
                arguments(STANDARD, "SET SESSION AUTHORIZATION bob", "SET SESSION AUTHORIZATION ?"),
                arguments(STANDARD, "SELECT set_config('app.tenant', ?, false)", "SELECT set_config(?, ?, false)"),
                arguments(STANDARD, "SELECT pg_advisory_lock(42)", "SELECT pg_advisory_lock(?)"),
                arguments(STANDARD, "ALTER SESSION SET current_schema = shop", "ALTER SESSION SET current_schema = ?"),
                arguments(
                        MYSQL,
                        "SET @a := b, @@session.sql_mode = ANSI, foreign_key_checks = 0",
                        "SET @a := ?, @@session.sql_mode = ?, foreign_key_checks = ?"),
                arguments(MYSQL, "USE shop", "USE ?"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select u1_0.id,u1_0.password,u1_0.identified from app_user u1_0 where u1_0.name like ? escape '\\' and u1_0.exec=? order by u1_0.id",
                "update app_user set password=?,role=? where id=? and version=?",
                "select c1_0.id from call c1_0 join role r1_0 on r1_0.id=c1_0.role_id for no key update",
                "insert into \"public\".\"u\" (\"id\", \"password\") values (?, cast(? as varchar)) on conflict (\"id\") do update set \"password\" = \"excluded\".\"password\" returning \"u\".\"id\"",
                "with recursive \"t\"(\"n\") as (select ?) select count(*) from \"t\" fetch next ? rows only",
                "merge into t using (values (?)) s(id) on (t.id=s.id) when matched then update set a=s.a",
                "(select a from t) union all (select b from u); delete from `t` where `t`.`id` in (?, ?)",
                "{? = call shop.total(?, ?)}",
                "begin ? := \"SHOP\".\"TOTAL\"(?); end;",
                "call next value for purchase_seq",
                "create global temporary table HTE_purchase(id bigint not null, primary key (id))",
                "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SERIALIZABLE",
                "RESET ROLE; DISCARD ALL; LOCK TABLES stock WRITE"
            })
    void ordinarySqlStaysReadable(String sql) {
        assertThat(STANDARD.apply(sql)).isEqualTo(sql.replace("'\\'", "?"));
    }

    /** Each statement has a secret in some form, with any case, spaces and comments, alone or after another statement. */
    @ParameterizedTest
    @EnumSource
    void noRandomCommandShowsItsSecret(SqlMask mask) {
        Random chance = new Random(20);
        List<String> gaps = List.of(" ", "\n", "\t ", " /* secret */ ", " -- secret\n", "/**/");
        List<String> before = List.of("", "", "/* secret */", "SELECT a FROM t; ", "BEGIN; ", "BEGIN ", "SET a = 1;");
        for (int run = 0; run < 5_000; run++) {
            StringBuilder sql = new StringBuilder(pick(chance, before));
            for (String word : pick(chance, COMMANDS).split(" ")) {
                sql.append(
                                word.equals("%")
                                        ? pick(chance, SECRETS)
                                        : chance.nextBoolean() ? word : word.toLowerCase(Locale.ROOT))
                        .append(pick(chance, gaps));
            }
            assertThat(mask.apply(sql.toString())).as("%s", sql).doesNotContain("secret", "987", "тайна");
        }
    }

    private static String pick(Random chance, List<String> choices) {
        return choices.get(chance.nextInt(choices.size()));
    }

    @ParameterizedTest
    @MethodSource("statements")
    void literalsAreMaskedAndNothingIsShownAfterADoubt(SqlMask mask, String sql, String shown) {
        assertThat(mask.apply(sql)).isEqualTo(shown);
    }

    @ParameterizedTest
    @EnumSource
    void aHugeStatementIsCut(SqlMask mask) {
        assertThat(mask.apply("SELECT " + "a, ".repeat(1_000_000)))
                .hasSize(SqlMask.LONGEST)
                .endsWith("...");
        assertThat(mask.apply("SELECT '" + "secret".repeat(1_000_000) + "'")).isEqualTo("SELECT...");
    }

    /** Each literal holds the word, among characters that could end it or begin something else. */
    @ParameterizedTest
    @EnumSource
    void noRandomLiteralShowsThrough(SqlMask mask) {
        Random chance = new Random(11);
        List<String> pieces =
                List.of("''", "\\\\", "\"", "`", "--", "/*", "*/", "#", "$$", "[", "]", "\n", " ", "secret");
        List<String> between = List.of(", ", " -- a'b\n", " /* ' */ ", " = x1 ");
        for (int run = 0; run < 2_000; run++) {
            StringBuilder sql = new StringBuilder("SELECT ");
            for (int literal = 0; literal < 3; literal++) {
                sql.append('\'');
                chance.ints(5, 0, pieces.size()).forEach(i -> sql.append(pieces.get(i)));
                sql.append(chance.nextInt(9) == 0 ? "\\'secret'" : "secret'")
                        .append(between.get(chance.nextInt(between.size())));
            }
            assertThat(mask.apply(sql.toString()))
                    .as("%s", sql)
                    .startsWith("SELECT")
                    .doesNotContain("secret");
        }
    }
}
