sqlite_check() {
  check_file sqlite "$@"
  need sqlite3
}

sqlite_shell() {
  read_path "$2"
  exec sqlite3 -init /dev/null -batch -bail -list -noheader -separator $'\t' "$path"
}

sqlite_limit_waits() { echo ".timeout ${wait}000"; }
