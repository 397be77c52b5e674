package io.bucketpool.jdbc.internal.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextReaderTest {

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '¬', textBlock = """
            POSTGRESQL ¦ /* load Order */ select o1_0.id,count(*) from orders o1_0 where o1_0.id in (?,?) fetch first ? rows only
            POSTGRESQL ¦ insert into shop.orders (total,id) values (?,nextval('orders_seq')) returning id
            POSTGRESQL ¦ insert into "shop"."orders" as "o" ("id") values (?) on conflict ("id") do update set "id" = excluded."id"
            POSTGRESQL ¦ select "t"."a" from (values (cast(? as varchar(10)), ?::numeric(10, 2))) as "t" ("a", "b")
            POSTGRESQL ¦ select t.a from (select 1) t(a) join unnest(?) with ordinality u(b, n) on true
            POSTGRESQL ¦ with recursive a(n) as (select 1), b (n) as not materialized (values (2)) select * from a, b
            POSTGRESQL ¦ select count(*) filter (where a like ? escape '\\') over (partition by b), c @> ? from t where d = 'f(x)'
            POSTGRESQL ¦ merge into t using (select ?) s(a) on (t.a = s.a) when not matched then insert (a) values (s.a)
            POSTGRESQL ¦ select set_config('app.tenant', lower(?), true), pg_catalog.current_setting('app.tenant')
            POSTGRESQL ¦ set local role tenant; select pg_advisory_xact_lock(1); set transaction read only
            POSTGRESQL ¦ select $body$ '; set role admin; $body$, E'\\'; reset all' -- ; listen x
            POSTGRESQL ¦ select {fn ucase(name)} from t where day = {d '2026-01-01'} /* /* f() */ g() */
            POSTGRESQL ¦ savepoint a; rollback to savepoint a; release a
            MYSQL      ¦ insert ignore into `orders` (`id`) values (?) on duplicate key update id = last_insert_id(id)
            MYSQL      ¦ select @@identity, @@session.sql_mode, 'a@b.example' from t use index (i) limit ?, ? # @a := 1
            MYSQL      ¦ select group_concat(a) from t where match (b) against (?) and c like ? escape '\\\\' for update
            H2         ¦ select id from final table (insert into orders (id) values (next value for s))
            H2         ¦ merge into t key (id) values (?, rand()) // set @a 1
            H2         ¦ call next value for hibernate_sequence
            ORACLE     ¦ begin enter_tenant(?); end;
            ORACLE     ¦ update t set role = 'alter session set x = 1'
            SQL_SERVER ¦ update [use] set language = ?, n += 1 option (use hint ('x'))
            SQL_SERVER ¦ insert into #t values (1); set @a = 1; exec report ?
            DB2        ¦ update t set schema = ?
            UNKNOWN    ¦ set role admin
            """)
    void ordinarySqlNeedsNoReset(Syntax syntax, String sql) {
        assertThat(traits(sql, syntax)).doesNotContain(Trait.MAY_CHANGE_SESSION);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '¬', textBlock = """
            POSTGRESQL ¦ select enter_tenant(?)                                      ¦
            POSTGRESQL ¦ select app.lower (?)                                        ¦
            POSTGRESQL ¦ select "lower"(?)                                           ¦
            POSTGRESQL ¦ select distinct on (a) enter_tenant(a) from t               ¦
            POSTGRESQL ¦ select 1 operator(pg_catalog.+) enter_tenant(a) from t      ¦
            POSTGRESQL ¦ select * from t, enter_tenant(a) as (b int)                 ¦
            POSTGRESQL ¦ select query_to_xml('select 1', true, true, '')             ¦
            POSTGRESQL ¦ select set_config(?, ?, ?)                                  ¦
            POSTGRESQL ¦ select '\\', enter_tenant(1), '\\'                          ¦
            POSTGRESQL ¦ select '\\'', enter_tenant(1), '\\''                        ¦
            POSTGRESQL ¦ update pg_settings set setting = '1' where name = ?         ¦
            POSTGRESQL ¦ {? = call enter_tenant}                                     ¦
            POSTGRESQL ¦ select set_config('app.tenant', ?, false)                   ¦ SETS
            POSTGRESQL ¦ select 1; SET ROLE admin                                    ¦ SETS
            POSTGRESQL ¦ select * into temp copy from t                              ¦ MAKES_TEMPORARY
            POSTGRESQL ¦ select pg_try_advisory_lock(?)                              ¦ LOCKS
            POSTGRESQL ¦ set local.tenant = 'a'                                      ¦ SETS
            POSTGRESQL ¦ explain analyze create temp table a as select 1             ¦ MAKES_TEMPORARY
            POSTGRESQL ¦ set search_path = other                                     ¦ SETS OUTDATES_CACHE
            POSTGRESQL ¦ load 'auto_explain'                                         ¦ LASTS
            MYSQL      ¦ select 1 --1, @a := 1                                       ¦
            MYSQL      ¦ select nextval('orders')                                    ¦
            MYSQL      ¦ select 1 into @a                                            ¦
            MYSQL      ¦ select 1 /*!50000 , enter_tenant(1) */                      ¦
            MYSQL      ¦ select /* /* */ enter_tenant(1) /* */                       ¦
            MYSQL      ¦ set local foreign_key_checks = 0                            ¦ SETS
            MYSQL      ¦ set transaction read only                                   ¦ SETS
            MYSQL      ¦ do get_lock('a', 0)                                         ¦ LOCKS
            MYSQL      ¦ lock tables t write                                         ¦ LOCKS_TABLES
            H2         ¦ select set(@a, 1)                                           ¦
            H2         ¦ select rand(7)                                              ¦
            H2         ¦ execute immediate 'set throttle 9'                          ¦ SETS LASTS
            ORACLE     ¦ ALTER /* tenant */ SESSION SET CURRENT_SCHEMA = a           ¦ LASTS
            ORACLE     ¦ begin execute immediate 'set role admin'; end;              ¦ LASTS
            ORACLE     ¦ {call dbms_session.set_identifier(?)}                       ¦ LASTS
            SQL_SERVER ¦ select 1 use other                                          ¦ LASTS
            SQL_SERVER ¦ EXECUTE AS USER = 'admin'                                   ¦ LASTS
            SQL_SERVER ¦ exec sys.sp_set_session_context @key = N'tenant', @value = ? ¦ LASTS
            SQL_SERVER ¦ set identity_insert t on                                    ¦ LASTS
            SQL_SERVER ¦ set lock_timeout -1                                         ¦ LASTS
            SQL_SERVER ¦ select * into #copy from t                                  ¦ LASTS
            DB2        ¦ set current schema = a                                      ¦ LASTS
            """)
    void sqlThatMayChangeTheSessionIsFound(Syntax syntax, String sql, String others) {
        assertThat(traits(sql, syntax))
                .filteredOn(trait -> trait.compareTo(Trait.LASTS) <= 0)
                .containsExactlyElementsOf(named("MAY_CHANGE_SESSION " + Objects.toString(others, "")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '¬', textBlock = """
            /* mine */ START TRANSACTION READ ONLY              ¦ MAY_BEGIN BEGINS
            begin; insert into t values (1)                     ¦ WRITES WORKS MAY_BEGIN BEGINS
            begin; insert into t values (1); commit             ¦ WRITES MAY_BEGIN COMMITS
            rollback; delete from t; commit                     ¦ WRITES MAY_BEGIN ROLLS_BACK
            commit work; delete from t                          ¦ WRITES WORKS MAY_BEGIN COMMITS
            commit and chain                                    ¦ MAY_BEGIN BEGINS COMMITS
            abort                                               ¦ MAY_BEGIN ROLLS_BACK
            rollback to a                                       ¦ MAY_BEGIN
            set local role tenant; select 1                     ¦ MAY_BEGIN
            drop table t                                        ¦ WRITES WORKS DEFINES MAY_BEGIN
            drop table t; delete from u                         ¦ WRITES WORKS MAY_BEGIN
            create function f() begin atomic select 1; end      ¦ WRITES WORKS MAY_BEGIN
            select ';' from t;                                  ¦
            with gone as (delete from t returning a) table gone ¦ WRITES WORKS
            with a as (select 1) insert into t select * from a  ¦ WRITES WORKS
            explain analyze delete from t                       ¦ WRITES WORKS
            select (replace(a, 'b', 'c')) from t for update     ¦ WORKS
            """)
    void whatATextDoesToRowsAndTransactionsIsFound(String sql, String names) {
        assertThat(traits(sql, Syntax.POSTGRESQL))
                .filteredOn(trait -> trait.compareTo(Trait.LASTS) > 0)
                .containsExactlyElementsOf(named(names));
    }

    @ParameterizedTest
    @EnumSource
    void textThatIsNoSqlIsLeftForTheDatabaseToRefuse(Syntax syntax) {
        String[] pieces =
                "select|(|)|'|\"|`|\\|$|$a$|/*|/*!|*/|--|;|.|[|e|as|into|immediate|set_config| |é".split("\\|");
        Random random = new Random(1);
        TraitCache traitCache = new TraitCache(syntax);
        for (int round = 0; round < 5_000; round++) {
            String sql = String.join(
                    "",
                    random.ints(8, 0, pieces.length).mapToObj(i -> pieces[i]).toList());
            assertThat(traitCache.of(sql)).isEqualTo(TextReader.read(sql, syntax));
        }
    }

    @Test
    void aWideSpaceHidesNoWordOnSqlServer() {
        assertThat(traits("SELECT 1\u3000BEGIN TRAN", Syntax.SQL_SERVER)).contains(Trait.MAY_BEGIN);
    }

    @Test
    void aTextIsReadOnceEvenBesideAnotherOfTheSameHash() {
        TraitCache traitCache = new TraitCache(Syntax.POSTGRESQL);
        Traits harmless = traitCache.of("select Aa");
        Traits other = traitCache.of("select BB");

        assertThat(traitCache.of(new StringBuilder("select ").append("Aa").toString()))
                .isSameAs(harmless);
        assertThat(traitCache.of("select BB")).isSameAs(other).isNotSameAs(harmless);
    }

    @ParameterizedTest
    @ValueSource(strings = {"set_config(?, ?, ?), ", "immediate $a%d$ ", "(", "a.", "declare ; "})
    @Timeout(60)
    void aHugeTextNeitherHangsTheReaderNorOverflowsItsStack(String piece) {
        String sql =
                "do " + IntStream.range(0, 100_000).mapToObj(piece::formatted).collect(joining());

        assertThat(traits(sql, Syntax.POSTGRESQL)).contains(Trait.MAY_CHANGE_SESSION);
    }

    private static List<Trait> traits(String sql, Syntax syntax) {
        return Arrays.stream(Trait.values())
                .filter(TextReader.read(sql, syntax)::has)
                .toList();
    }

    private static List<Trait> named(String names) {
        return Arrays.stream(Objects.toString(names, "").split(" "))
                .filter(name -> !name.isEmpty())
                .map(Trait::valueOf)
                .toList();
    }
}
