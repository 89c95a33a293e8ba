package sqlread

import "strings"

const (
	anAggregate = "an aggregate"
	aSubquery   = "a subquery"
	aParameter  = "a parameter"
	otherTerm   = "an expression of a kind that gatec does not know"
)

// scalarFunctions give one value for each row, in every engine that has them.
const scalarFunctions = ` abs acos age array_length array_position array_to_string ascii asin atan atan2 bit_length btrim
cardinality cbrt ceil ceiling char_length character_length chr clock_timestamp concat concat_ws convert_from convert_timezone
convert_to cos current_setting date date_add date_bin date_diff date_format date_part date_trunc dateadd datediff datetime day
decode degrees div encode exp extract floor format from_unixtime gen_random_uuid hex if iff ifnull iif initcap instr isfinite
json_array_length json_build_array json_build_object json_extract json_extract_path json_extract_path_text json_extract_scalar
json_typeof jsonb_array_length jsonb_build_array jsonb_build_object jsonb_extract_path jsonb_extract_path_text jsonb_set
jsonb_strip_nulls jsonb_typeof julianday justify_interval last_day left len length like_escape ln log log10 lower lpad ltrim
make_date make_interval make_time make_timestamp make_timestamptz md5 mod month normalize now num_nonnulls num_nulls nvl
octet_length overlay pi position pow power printf quote_ident quote_literal radians random regexp_count regexp_like regexp_match
regexp_replace regexp_split_to_array regexp_substr repeat replace reverse right round row_to_json rpad rtrim sha1 sha256 sha512
sign similar_to_escape sin split_part sqrt starts_with statement_timestamp strftime string_to_array strpos strptime substr
substring tan timezone to_char to_date to_hex to_json to_jsonb to_number to_timestamp transaction_timestamp translate trim trunc
typeof unaccent upper uuid_generate_v4 width_bucket year `

// scalarMacros are those of dbt that stand for one value in each row.
const scalarMacros = ` dbt.cast dbt.concat dbt.current_timestamp dbt.date_trunc dbt.dateadd dbt.datediff dbt.hash dbt.last_day
dbt.length dbt.position dbt.replace dbt.right dbt.safe_cast dbt.split_part dbt_utils.generate_surrogate_key dbt_utils.safe_add
dbt_utils.safe_divide dbt_utils.surrogate_key `

const aggregates = ` any_value approx_count_distinct approx_percentile_cont approx_percentile_disc array_agg avg bit_and bit_or
bool_and bool_or checksum_agg count count_big every group_concat grouping grouping_id json_agg json_arrayagg json_object_agg
json_objectagg jsonb_agg jsonb_object_agg listagg max median min mode percentile_cont percentile_disc product st_collect stddev
stdev stdevp string_agg sum var variance varp `

func isScalarFunction(name string) bool { return listHas(scalarFunctions, name) }

func isAggregate(name string) bool { return listHas(aggregates, name) }

func listHas(list, word string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}
