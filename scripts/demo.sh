#!/bin/sh
# Runs the main job on a copy of the bundled samples, with a scratch HOME.
set -eu
top=$(cd "$(dirname "$0")/.." && pwd)
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
mkdir -p "$home/.pi/agent/sessions/--tmp--" "$home/shop"
cp "$top/testdata/samples/pi/healthy.jsonl" "$top/testdata/samples/pi/branched.jsonl" "$home/.pi/agent/sessions/--tmp--"
cp "$top/testdata/samples/pi/written-by-pi-1.10.jsonl" "$home/shop/colleague.jsonl"
cd "$home/shop"
run() {
  printf '\n$ %s\n' "$1"
  env -i HOME="$home" PATH="$top/bin:/usr/bin:/bin" TERM="${TERM:-dumb}" SESS_PAGER=cat sh -c "$1"
}
run "sess ls -l"
run "sess tree 'cart tax'"
run "sess branch 'cart tax':diagnosed --name 'second try'"
run "sess tree --forks 'second try'"
run "sess show --no-tools 'second try'"
run "sess import --cwd . colleague.jsonl"
