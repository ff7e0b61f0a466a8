# Read before a page's commands. They run the real program, as $PROGRAM, but briefly and without a cluster.
set -euo pipefail

# Ends the page itself on a failure, since `set -e` overlooks one before `&&`.
vivace() {
  echo "\$ vivace $*" >&2
  case $LENGTH:${1:-} in
    *:serve) serve "$@" ;;
    brief:run | brief:sweep | brief:calibrate) start "$@" --max-time 0 ;;
    *) start "$@" ;;
  esac || exit
}

build/vivace() { vivace "$@"; }

start() { ${launcher:-} "$PROGRAM" "$@" || [[ $? == 75 && $* == *--max-time* ]]; }

# Waits for the link, and then ends the server.
serve() {
  coproc server { exec "$PROGRAM" "$@"; }
  local pid=$server_PID line
  while read -r -u "${server[0]}" line && [[ $line != http://* ]]; do :; done
  kill "$pid" && wait "$pid"
}

mpirun() { launcher="command mpirun -n 2" "${@:3}"; }

srun() { "$@"; }
