# sorted_keys puts before each key a spelling that all engines share. Its argument has a letter for each field:
# d for a decimal, l for a bool, and any other for what has only one spelling.
sorted_keys() {
  FIELDS=$1 awk -F '\t' '
    function shared(cell, kind,    i, text) {
      if (kind !~ /[dl]/ || cell == "n") return cell
      for (i = 1; i < length(cell); i += 2) text = text character[substr(cell, i, 2)]
      if (kind == "l") return text ~ /^[t1]/
      if (text ~ /[.]/) sub(/[.]?0*$/, "", text)
      sub(/^0+/, "", text); sub(/^-0+/, "-", text)
      return text == "-" ? "" : text
    }
    BEGIN { for (i = 32; i < 127; i++) character[sprintf("%x", i)] = sprintf("%c", i) }
    {
      key = "k"
      for (i = 2; i <= NF; i++) key = key "," shared($i "", substr(ENVIRON["FIELDS"], i - 1, 1))
      print key ":" $0
    }' | TMPDIR=$work sort -u -t : -k 1,1
}

# copy_excluded stages the keys that the target has and the source now excludes. They meet on this machine, and go back
# as the target spelled them, so that it learns of no other excluded row. The arguments are the starts of the two
# queries, that of sorted_keys, and those of write_rows.
copy_excluded() {
  read_rows 3 4 excluded.sql "$1" "$source_query_end" | sorted_keys "$3" >"$work/excluded" || fail 'excluded.sql stopped'
  [ -s "$work/excluded" ] || return 0
  read_rows 5 6 stored.sql "$2" "$target_query_end" | sorted_keys "$3" >"$work/stored" || fail 'stored.sql stopped'
  join -t : -o 2.2 "$work/excluded" "$work/stored" | write_rows "$4" "$5" || fail 'the copy of the excluded keys stopped'
  await_target || fail 'the copy of the excluded keys stopped'
}
