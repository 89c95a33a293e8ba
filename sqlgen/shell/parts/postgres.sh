postgres_check() {
  [[ $2 =~ ^postgres(ql)?:// ]] || fail "$1 must start with postgres://"
  read_url "$1" "$2"
  [[ $2 != *[?\&]sslpassword=* ]] || fail "$1 has sslpassword, which psql would show to other users; put it in a service file"
  need psql
}

postgres_shell() {
  local pair query='' mode=${PGSSLMODE-} service=${PGSERVICE-} reached address=${PGHOSTADDR-}
  read_url "$1" "$2"
  reached=$hosts
  [ -n "${hosts%%:*}" ] || reached=${PGHOST-}
  for pair in ${settings[@]+"${settings[@]}"}; do
    unescape "${pair#*=}"
    case $pair in
    password=*) password=$plain && continue ;;
    host=*) reached=$plain ;;
    hostaddr=*) address=$plain ;;
    sslmode=*) mode=$plain ;;
    service=*) service=$plain ;;
    esac
    query=${query:+$query&}$pair
  done
  # A service file may name any host. A mode in it wins over this one.
  if [ -z "$mode" ] && { [ -n "$service" ] || ! is_local "$reached,$address"; }; then
    mode=verify-full
    export PGSSLMODE=$mode
  fi
  if [ "$mode" = verify-full ] && [ -z "$service${PGSSLROOTCERT-}" ] && [ ! -f ~/.postgresql/root.crt ]; then
    PGSSLROOTCERT=$(system_authorities)
    export PGSSLROOTCERT
  fi
  [ -z "$user" ] || export PGUSER=$user
  [ -z "$password" ] || export PGPASSWORD=$password
  export PGCLIENTENCODING=UTF8 PGAPPNAME=${PGAPPNAME:-gatec} PGCONNECT_TIMEOUT=${PGCONNECT_TIMEOUT:-15}
  exec psql --no-psqlrc --no-password --quiet --no-align --tuples-only --field-separator=$'\t' \
    -v ON_ERROR_STOP=1 -v VERBOSITY=terse -v "work=$work" --dbname="postgres://$hosts/$database${query:+?$query}"
}

postgres_limit_waits() { echo "SET lock_timeout = '${wait}s'; SET client_min_messages = warning;"; }
