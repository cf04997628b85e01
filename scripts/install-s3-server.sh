#!/bin/sh
# Installs the S3 server that the tests start: SeaweedFS from conda-forge if micromamba is at
# hand, and otherwise moto's.
# Usage: install-s3-server.sh VENV
set -eu

tools="$(dirname "$0")/../.tools/seaweedfs"
if command -v weed >/dev/null || [ -x "$tools/bin/weed" ]; then
    exit 0
fi
if command -v micromamba >/dev/null && micromamba create -q -y -p "$tools" -c conda-forge seaweedfs; then
    exit 0
fi
[ -x "$1/bin/moto_server" ] || "$1/bin/uv" pip install --quiet --python "$1/bin/python" 'moto[server]'
