#!/usr/bin/env bash
# Installs the adapter, and a pool for each properties file, into a running WildFly.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
files=()
while (($#)) && [[ $1 != -* ]]; do
  files+=("$1")
  shift
done
if ((${#files[@]} == 0)); then
  echo "Usage: JBOSS_HOME=FOLDER $0 POOL.properties... [jboss-cli options, such as --controller=HOST:PORT]" >&2
  exit 2
fi
if [[ ! -x ${JBOSS_HOME:-}/bin/jboss-cli.sh ]]; then
  echo "Set JBOSS_HOME to WildFly's folder: there is no ${JBOSS_HOME:-\$JBOSS_HOME}/bin/jboss-cli.sh" >&2
  exit 2
fi

# The script holds the passwords. mktemp makes a file that only its owner can read.
script=$(mktemp)
trap 'rm -f "$script"' EXIT
"${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$here/bucketpool-install.jar" wildfly "$here/bucketpool.rar" "${files[@]}" >"$script"
JAVA_OPTS="${JAVA_OPTS:-} -Dfile.encoding=UTF-8" "$JBOSS_HOME/bin/jboss-cli.sh" --connect --file="$script" "$@" || {
  echo "Installing stopped. If a pool failed to start, the server's log says why." >&2
  exit 1
}
