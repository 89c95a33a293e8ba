usage() {
  cat <<'END'
Usage: GATEC_SOURCE=URL GATEC_TARGET=URL run.sh [flags]

Does one load, all or nothing. Exits 0 once it has committed, and 2 otherwise.

  --full           read every row of an incremental feed
  --allow-deletes  let this load retire more rows than the guard allows
  --allow-held     let this load hold more rows than 'guard held' allows
  --accept-stale   let older versions replace newer ones, after a restore at the source
  --accept-source  let another source table fill the target
  --wait TIME      how long to wait for each lock, as in 30s or 5m (default 5m)
END
}

fail() {
  printf 'error: %s: %s\n' "$feed" "$1" >&2
  exit 2
}

read_flags() {
  is_full='' overrides='' wait=5m
  while [ $# -gt 0 ]; do
    case $1 in
    --full) is_full=yes ;;
    --allow-deletes | --allow-held | --accept-stale | --accept-source) overrides="$overrides ${1#--}" ;;
    --wait=*) wait=${1#*=} ;;
    --wait) wait=${2-} && shift $(($# > 1)) ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && fail 'an argument is not one of these flags' ;;
    esac
    shift
  done
  [[ $wait =~ ^([0-9]{1,5})([smh]?)$ ]] || fail '--wait takes a time such as 30s, 5m or 1h'
  wait=$((10#${BASH_REMATCH[1]}))
  case ${BASH_REMATCH[2]} in
  m) wait=$((wait * 60)) ;;
  h) wait=$((wait * 3600)) ;;
  esac
  wait=$((wait < 1 ? 1 : wait > 2000000 ? 2000000 : wait))
}

need() { command -v "$1" >/dev/null || fail "$1 is not installed, or not on the PATH"; }

# Each side has one session of its engine's shell, for the whole load. The source reads on descriptor 3 and answers
# on 4, and the target on 5 and 6. A shell ends at its first error, which takes back what it has not committed.
start() {
  mkfifo "$work/$1.in" "$work/$1.out"
  "$2_shell" "$1" "$3" <"$work/$1.in" >"$work/$1.out" 5>&- 6<&- &
  sessions="$sessions $!"
}

to_source() { printf '%s\n' "$@" >&3 2>/dev/null; }
to_target() { printf '%s\n' "$@" >&5 2>/dev/null; }

# A session has done all that it was sent once it answers this. The empty line is for a sed that reads ahead.
done_query="SELECT 'gatec-done'; SELECT '';"

# await waits for the session on a descriptor, and keeps the last line that it printed in $answer.
await() {
  local line
  answer=''
  while IFS= read -r line; do
    [ "$line" != gatec-done ] || return 0
    answer=${line:-$answer}
  done <&"$1"
  [ -z "$answer" ] || printf '%s\n' "$answer" >&2
  return 1
}

await_source() { to_source "$done_query" || true; await 4; }
await_target() { to_target "$done_query" || true; await 6; }

# sql_file prints a file of this folder. In a load that is one transaction, it leaves out the file's own.
sql_file() {
  BEGIN=${2-} awk '
    { sub(/\r$/, "") }
    ENVIRON["BEGIN"] != "" && ($0 == ENVIRON["BEGIN"] || $0 == "COMMIT;") { next }
    { print }' <"$here/$1"
}

run_file() {
  sql_file "$@" >&5 2>/dev/null || true
  await_target || fail "$1 stopped"
}

# query_file prints a file with its query between two texts, and with the watermark for :since outside quotes.
query_file() {
  BEFORE=$2 AFTER=$3 SINCE="'$since'" awk '
    { sub(/\r$/, "") }
    !count && !/^(SELECT|WITH)( |$)/ { print; next }
    {
      print (count++ ? line : ENVIRON["BEFORE"])
      for (line = ""; match($0, /\047[^\047]*\047|"[^"]*"|`[^`]*`|--.*|:+since/); $0 = substr($0, RSTART + RLENGTH)) {
        token = substr($0, RSTART, RLENGTH)
        line = line substr($0, 1, RSTART - 1) (token == ":since" ? ENVIRON["SINCE"] : token)
      }
      line = line $0
    }
    END { if (!sub(/;$/, "", line)) exit 1; print line "\n" ENVIRON["AFTER"] }' <"$here/$1"
}

finish() {
  local status=$?
  exec 3>&- 5>&-
  # shellcheck disable=SC2086 # It is a list of numbers.
  [ -n "$is_loaded" ] || kill $sessions 2>/dev/null || true
  wait 2>/dev/null
  rm -rf "$work"
  [ -n "$is_loaded" ] || [ "$status" = 2 ] || fail 'the load stopped'
}

connect() {
  start target "$target_engine" "$target_url"
  exec 5>"$work/target.in" 6<"$work/target.out"
  "${target_engine}_limit_waits" >&5
  to_target "$target_settings" || true
  await_target || fail 'cannot reach the target in GATEC_TARGET'
  lock
  if ! await_target || [ "$answer" = 0 ]; then
    fail "another load has held the target for $wait seconds; try again, or give a longer --wait"
  fi
}

# The snapshot comes after the target's lock, so that an older one is never loaded after a newer one.
begin_read() {
  if [ -n "$shares_session" ]; then
    exec 3>&5 4<&6
    return
  fi
  start source "$source_engine" "$source_url"
  exec 3>"$work/source.in" 4<"$work/source.out"
  "${source_engine}_limit_waits" >&3
  to_source "$begin_read" || true
  await_source || fail 'cannot read the source in GATEC_SOURCE'
}

main() {
  read_flags "$@"
  source_url=${GATEC_SOURCE-} target_url=${GATEC_TARGET-}
  unset GATEC_SOURCE GATEC_TARGET
  if [ -z "$source_url" ] || [ -z "$target_url" ]; then
    fail 'set GATEC_SOURCE and GATEC_TARGET to the URLs of the two databases'
  fi
  shares_session='' sessions='' is_loaded='' since=''
  "${source_engine}_check" GATEC_SOURCE "$source_url"
  "${target_engine}_check" GATEC_TARGET "$target_url"
  here=$(dirname -- "$0")
  work=$(mktemp -d "${TMPDIR:-/tmp}/gatec.XXXXXX")
  trap finish EXIT
  trap : PIPE

  connect
  run_file setup.sql
  to_target "$begin"
  for override in $overrides; do
    grant "$override"
  done
  run_file stage.sql "$own_begin"
  begin_read
  fill_stages
  exec 3>&-
  grant stage-is-whole
  run_file load.sql "$own_begin"
  to_target "$commit"
  await_target || fail 'the commit did not end well; gatec_batches has the batch if it went through'
  is_loaded=yes
  printf '%s: ' "$feed"
  NAMES=$count_names awk -F '\t' '{
    printf "batch %s: %s extracted", $1, $2
    for (i = 1; i <= split(ENVIRON["NAMES"], names, " "); i++) if ($(i + 2) > 0) printf ", %s %s", $(i + 2), names[i]
    print ""
  }' <<<"$answer"
}
