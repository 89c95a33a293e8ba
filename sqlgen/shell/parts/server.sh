# unescape decodes a part of a URL into $plain. Text with a stray % stays as it is.
unescape() {
  local escaped=${1//\\/%5C} slash=\\
  plain=$1
  [[ $1 =~ ^([^%]|%[0-9A-Fa-f]{2})*$ ]] || return 0
  plain=''
  while [[ $escaped == *%* ]]; do
    plain=$plain${escaped%%\%*}${slash}x
    escaped=${escaped#*%}
  done
  printf -v plain %b "$plain$escaped"
}

# read_url sets user, password, hosts, database and settings. No message shows the URL.
read_url() {
  local rest=${2#*://} login='' pair
  user='' password='' database='' settings=()
  if [[ $rest == *@* ]]; then
    login=${rest%@*} rest=${rest##*@}
  fi
  if [[ $login == *[/?#]* || $rest == *[#\;[:space:]]* || ${rest%%\?*} == *[=\&]* ]]; then
    fail "$1 is malformed; its form is SCHEME://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE&NAME=VALUE, and within a part / ? # @ ; are %2F %3F %23 %40 %3B"
  fi
  unescape "${login%%:*}" && user=$plain
  [[ $login != *:* ]] || { unescape "${login#*:}" && password=$plain; }
  if [[ $rest == *\?* ]]; then
    IFS='&' read -r -a settings <<<"${rest#*\?}"
    rest=${rest%%\?*}
  fi
  hosts=${rest%%/*}
  [[ $rest != */* ]] || database=${rest#*/}
  for pair in ${settings[@]+"${settings[@]}"}; do
    [[ $pair =~ ^[a-z_-]+= ]] || fail "a setting in $1 is not NAME=VALUE"
  done
}

# is_local holds for a list of hosts that has only sockets and loopback.
is_local() {
  local host='([/@][^,]*|%2[Ff][^,]*|(localhost|127(\.[0-9]+){3}|\[::1\])?(:[0-9]+)?|::1)'
  [[ $1 =~ ^$host(,$host)*$ ]]
}

# system_authorities prints the file of the certificate authorities that this machine trusts.
system_authorities() {
  local file
  for file in "${SSL_CERT_FILE-}" /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/cert.pem; do
    [ ! -f "$file" ] || break
  done
  printf %s "$file"
}
