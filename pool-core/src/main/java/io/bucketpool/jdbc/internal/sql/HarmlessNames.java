package io.bucketpool.jdbc.internal.sql;

import java.util.Set;

/**
 * The keywords, types and built-in functions that leave a session as it was. A name that is missing costs a needless reset,
 * and one that does not belong is a leak. So none of these runs SQL that it is given, and none is from an extension.
 */
final class HarmlessNames {
    private static final String KEYWORDS = """
            all and any array as asc between both by case columns cube distinct else escape except exists filter first for from
            group having in insert intersect is join key lateral leading like limit next not offset on only or over overlaps
            partition range returning rollup row rows select set sets some table then to trailing union unique using values when
            where with
            """;

    private static final String TYPES = """
            binary bit char character dec decimal float interval nchar numeric time timestamp varbinary varchar varying
            """;

    private static final String FUNCTIONS = """
            abs acos any_value ascii asin atan atan2 avg bit_and bit_count bit_length bit_or bit_xor cast ceil ceiling
            char_length character_length chr coalesce concat concat_ws convert cos cot count cume_dist current_date
            current_schema current_time current_timestamp current_user date degrees dense_rank exp extract first_value
            floor greatest grouping json_array json_arrayagg json_object json_objectagg json_query json_table json_value
            lag last_value lcase lead least left length ln localtime localtimestamp locate log log10 lower lpad ltrim
            max min mod nextval now nth_value ntile nullif octet_length percent_rank percentile_cont percentile_disc pi
            position power radians rank regexp_instr regexp_like regexp_replace regexp_substr repeat replace right round
            row_number rpad rtrim second session_user sign sin sqrt stddev stddev_pop stddev_samp substr substring sum
            tan timestampadd timestampdiff to_char trim truncate ucase upper var_pop var_samp variance version
            """;

    static final Set<String> POSTGRESQL = with("""
            bernoulli conflict explain ilike materialized operator repeatable similar system variadic zone

            acosh age array_agg array_append array_cat array_dims array_fill array_length array_lower array_ndims
            array_position array_positions array_prepend array_remove array_replace array_reverse array_sample
            array_shuffle array_sort array_to_json array_to_string array_upper asinh atanh bool_and bool_or btrim
            cardinality cbrt clock_timestamp col_description convert_from convert_to corr cosh covar_pop covar_samp
            current_database current_schemas current_setting currval date_bin date_part date_trunc daterange decode div
            encode every format format_type gcd gen_random_uuid generate_series generate_subscripts get_bit get_byte
            has_schema_privilege has_table_privilege hashtext hashtextextended host initcap int4range int8range isempty
            isfinite json json_agg json_array_elements json_array_elements_text json_array_length json_build_array
            json_build_object json_each json_each_text json_exists json_extract_path json_extract_path_text
            json_object_agg json_object_keys json_populate_record json_populate_recordset json_strip_nulls
            json_to_record json_to_recordset json_typeof jsonb_agg jsonb_array_elements jsonb_array_elements_text
            jsonb_array_length jsonb_build_array jsonb_build_object jsonb_contains jsonb_each jsonb_each_text
            jsonb_exists jsonb_exists_all jsonb_exists_any jsonb_extract_path jsonb_extract_path_text jsonb_insert
            jsonb_object jsonb_object_agg jsonb_object_keys jsonb_path_exists jsonb_path_match jsonb_path_query
            jsonb_path_query_array jsonb_path_query_first jsonb_populate_record jsonb_populate_recordset jsonb_pretty
            jsonb_set jsonb_strip_nulls jsonb_to_record jsonb_to_recordset jsonb_typeof justify_days justify_hours
            justify_interval lastval lcm lo_from_bytea lo_get lo_unlink lower_inc make_date make_interval make_time
            make_timestamp make_timestamptz md5 mode normalize num_nonnulls num_nulls numrange obj_description overlay
            pg_advisory_xact_lock pg_advisory_xact_lock_shared pg_backend_pid pg_current_xact_id pg_get_serial_sequence
            pg_is_in_recovery pg_notify pg_sleep pg_try_advisory_xact_lock pg_try_advisory_xact_lock_shared pg_typeof
            phraseto_tsquery plainto_tsquery point pow quote_ident quote_literal quote_nullable random regexp_count
            regexp_match regexp_matches regexp_split_to_array regexp_split_to_table regr_avgx regr_avgy regr_count
            regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy reverse row_to_json setval setweight sha224
            sha256 sha384 sha512 sinh split_part starts_with statement_timestamp string_agg string_to_array
            string_to_table strpos tanh timeofday timestamptz timezone to_date to_hex to_json to_jsonb to_number
            to_regclass to_timestamp to_tsquery to_tsvector transaction_timestamp translate trim_array trunc ts_headline
            ts_rank ts_rank_cd tsrange tstzrange txid_current unnest upper_inc uuidv4 uuidv7 websearch_to_tsquery
            width_bucket xmlagg xmlattributes xmlcomment xmlconcat xmlelement xmlexists xmlforest xmlparse xmlserialize
            xmltable xpath
            """);

    static final Set<String> MYSQL = with("""
            against datetime div double index int match of regexp rlike straight_join value xor

            adddate addtime aes_decrypt aes_encrypt bin bin_to_uuid connection_id conv convert_tz crc32 curdate
            current_role curtime database date_add date_format date_sub datediff day dayname dayofmonth dayofweek
            dayofyear decode_oracle elt field find_in_set format found_rows from_base64 from_days from_unixtime
            group_concat hex hour if ifnull inet6_aton inet6_ntoa inet_aton inet_ntoa instr is_free_lock is_used_lock
            isnull json_array_append json_array_insert json_compact json_contains json_contains_path json_depth
            json_equals json_exists json_extract json_insert json_keys json_length json_merge_patch json_merge_preserve
            json_overlaps json_quote json_remove json_replace json_search json_set json_type json_unquote json_valid
            last_day last_insert_id lastval log2 makedate maketime md5 median microsecond mid minute month monthname nvl
            nvl2 oct ord point pow quarter quote rand reverse row_count schema sec_to_time setval sha sha1 sha2 sleep
            soundex space st_asbinary st_astext st_contains st_distance st_distance_sphere st_geomfromtext
            st_geomfromwkb st_intersects st_within st_x st_y std str_to_date strcmp subdate substring_index subtime
            sysdate time_format time_to_sec timediff to_base64 to_days to_seconds unhex unix_timestamp user utc_date
            utc_time utc_timestamp uuid uuid_short uuid_to_bin week weekday weekofyear year yearweek
            """);

    static final Set<String> H2 = with("""
            call ilike index qualify regexp top zone

            array_agg array_append array_cat array_contains array_get array_length array_slice bit_and_agg bit_nand_agg
            bit_nor_agg bit_or_agg bit_xnor_agg bit_xor_agg bitand bitget bitnand bitnor bitnot bitor bitxnor bitxor
            bool_and bool_or btrim cardinality casewhen corr cosh covar_pop covar_samp curdate currval curtime database
            date_trunc dateadd datediff day day_of_month day_of_week day_of_year dayname dayofmonth dayofweek dayofyear
            decode every formatdatetime group_concat hash hextoraw hour ifnull instr iso_week last_day listagg
            lock_timeout lshift median microsecond minute mode month monthname nvl nvl2 parsedatetime quarter random_uuid
            ratio_to_report rawtohex regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy
            regr_syy rownum rshift schema session_id sinh soundex space string_agg system_range tanh transaction_id
            translate trim_array trunc unnest user uuid week year
            """);

    private HarmlessNames() {}

    private static Set<String> with(String own) {
        return Set.of((KEYWORDS + TYPES + FUNCTIONS + own).strip().split("\\s+"));
    }
}
