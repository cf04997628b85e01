#!/bin/sh
# Installs the programs that the tests and the benchmark start, where they are missing.
# Usage: install-test-tools.sh PACKAGE...   (Debian's names)
set -eu

if ! command -v apt-get >/dev/null; then
    echo "No apt-get here. Install these yourself, or the tests that need them are skipped: $*" >&2
    exit 0
fi
missing=
for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=
[ "$(id -u)" -eq 0 ] || as_root=sudo
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
