# read_path sets $path, in a form that no shell takes for an option or a URI.
read_path() {
  path=${1#*:}
  path=${path#//}
  [[ $path == /* ]] || path=./$path
}

# check_file finds out if both sides are one file, whose two sessions would wait for each other.
check_file() {
  [[ $3 == "$1":?* ]] || fail "$2 must be $1:PATH"
  read_path "$3"
  if [ "$2" = GATEC_SOURCE ]; then
    [ -f "$path" ] || fail 'the file in GATEC_SOURCE does not exist'
    source_path=$path
  elif [ "$path" -ef "${source_path-}" ]; then
    shares_session=yes
  fi
}
