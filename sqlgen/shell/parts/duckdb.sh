duckdb_check() {
  check_file duckdb "$@"
  need duckdb
}

duckdb_shell() {
  local options=(-no-init -batch -bail -list -noheader -separator $'\t')
  [ "$1" = target ] || options+=(-readonly)
  read_path "$2"
  exec duckdb "${options[@]}" "$path"
}

# DuckDB never waits: it refuses a file that another process is writing.
duckdb_limit_waits() { :; }
