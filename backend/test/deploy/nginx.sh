#!/usr/bin/env bash
# Usage: nginx.sh TEMPLATE
# Runs nginx with one of our templates, filled in from the environment as its image does it.
# It keeps its files in HOME, and prints its version once it listens.
set -euo pipefail

cat >"$HOME/nginx.conf" <<CONF
daemon off;
master_process off;
pid nginx.pid;
error_log stderr notice;
events {}
http {
  types { text/html html; text/css css; application/javascript js; image/svg+xml svg; }
  access_log off;
  $(for kind in client_body proxy fastcgi uwsgi scgi; do echo "${kind}_temp_path $kind;"; done)
  $(perl -pe 's/\$\{(\w+)\}/$ENV{$1} \/\/ die "$1 is not set"/ge' "$1")
}
CONF
PATH=$PATH:/usr/sbin exec nginx -p "$HOME" -c nginx.conf -e stderr
