find_since() {
  run_file since.sql "$own_begin"
  [[ $answer =~ ^[0-9]{4}-[0-9]{2}-[0-9]{2}[0-9:.\ ]*$ ]] || fail 'since.sql gave no time'
  since=$answer
}
