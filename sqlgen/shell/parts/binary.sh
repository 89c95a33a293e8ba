# copy_binary streams a file's rows from one psql to the other, unparsed. Its arguments are the file,
# the start of the query around it, and the stage with its columns.
copy_binary() {
  local reader
  mkfifo "$work/$1"
  to_target '\cd :work' "\\copy $3 FROM '$1' (FORMAT binary, FREEZE)"
  # A source that has nobody to send to would wait for ever.
  # shellcheck disable=SC2086 # It is a list of numbers.
  { await_target || ! kill $sessions 2>/dev/null; } &
  reader=$!
  to_source '\cd :work'
  query_file "$1" "$2" ") AS q) TO STDOUT (FORMAT binary) \\g $1" >&3
  if ! await_source || ! wait "$reader"; then
    fail "the copy of $1 stopped"
  fi
}
