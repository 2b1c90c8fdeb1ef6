#!/usr/bin/env bash
# The installed command reads every file, and finds a GLB and a COLLADA file among them.
set -euo pipefail

shapedex index models -o command.idx
for format in glb dae; do
  shapedex query command.idx ring.$format -k 1 --format csv | grep -x ".*formats/ring.$format,0"
done
