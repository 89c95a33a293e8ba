mysql_check() {
  local pair
  [[ $2 =~ ^(mysql|mariadb):// ]] || fail "$1 must start with mysql:// or mariadb://"
  read_url "$1" "$2"
  for pair in ${settings[@]+"${settings[@]}"}; do
    [[ $pair =~ ^(ssl-(mode|ca|cert|key)|socket|connect-timeout)= ]] ||
      fail "$1 has an unknown setting; the settings are ssl-mode, ssl-ca, ssl-cert, ssl-key, socket, connect-timeout"
  done
  command -v mariadb >/dev/null || need mysql
}

mysql_shell() {
  local program=mysql pair mode='' authorities='' certificate='' socket='' host port=3306
  local options=(--no-defaults --batch --raw --quick --unbuffered --skip-column-names --skip-reconnect --binary-mode
    --comments --local-infile=0 --default-character-set=utf8mb4 --max-allowed-packet=1G --connect-timeout=15)
  read_url "$1" "$2"
  if command -v mariadb >/dev/null && { [[ $2 == mariadb:* ]] || ! command -v mysql >/dev/null; }; then
    program=mariadb
  fi
  for pair in ${settings[@]+"${settings[@]}"}; do
    unescape "${pair#*=}"
    case $pair in
    ssl-mode=*) mode=$(tr 'A-Z_' 'a-z-' <<<"$plain") && continue ;;
    ssl-ca=*) authorities=$plain && continue ;;
    ssl-cert=*) certificate=$plain ;;
    socket=*) socket=$plain ;;
    esac
    options+=("--${pair%%=*}=$plain")
  done
  host=$hosts
  if [[ $hosts =~ ^(.*):([0-9]+)$ ]]; then
    host=${BASH_REMATCH[1]} port=${BASH_REMATCH[2]}
  fi
  host=${host#[}
  if [ -n "$socket" ]; then
    options+=(--protocol=socket --host=localhost)
  else
    options+=(--protocol=tcp "--host=${host%]}" "--port=$port")
    [ -n "$host" ] || options+=(--host=localhost)
    is_local "$hosts" || mode=${mode:-verify-identity}
  fi
  [ -z "$authorities" ] || mode=${mode:-verify-identity}
  [ -z "$certificate" ] || mode=${mode:-required}
  case ${mode:=preferred} in
  disabled) ;;
  preferred | required) [ -z "$authorities" ] || fail 'with ssl-ca, ssl-mode must be verify-ca or verify-identity' ;;
  verify-ca) [ -n "$authorities" ] || fail 'ssl-mode=verify-ca needs ssl-ca, or any public certificate would do' ;;
  verify-identity) authorities=${authorities:-$(system_authorities)} ;;
  *) fail 'ssl-mode must be disabled, preferred, required, verify-ca or verify-identity' ;;
  esac
  [ -z "$authorities" ] || options+=("--ssl-ca=$authorities")
  # MariaDB's shell insists on TLS only when it checks the certificate and the name.
  case $("$program" --no-defaults --version):$mode in
  *MariaDB*:disabled) options+=(--skip-ssl) ;;
  *MariaDB*:preferred) options+=(--ssl --skip-ssl-verify-server-cert) ;;
  *MariaDB*) options+=(--ssl --ssl-verify-server-cert) ;;
  *) options+=("--ssl-mode=${mode/-/_}") ;;
  esac
  [ -z "$user" ] || options+=("--user=$user")
  [ -z "$password" ] || export MYSQL_PWD=$password
  unescape "$database"
  [ -z "$plain" ] || options+=("--database=$plain")
  exec "$program" "${options[@]}"
}

mysql_limit_waits() { echo "SET SESSION lock_wait_timeout = $wait, innodb_lock_wait_timeout = $wait;"; }
