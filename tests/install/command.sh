#!/usr/bin/env bash
# The installed command reads every file, and finds a GLB, a COLLADA and a STEP file among them.
set -euo pipefail

shapedex index models -o command.idx
for file in ring.glb ring.dae assembly.step; do
  shapedex query command.idx $file -k 1 --format csv | grep -x ".*formats/$file,0"
done

# The server is a program of its own, with further libraries.
coproc SERVER { exec shapedex serve command.idx --port 0; }
read -r address <&"${SERVER[0]}"
kill "$SERVER_PID"
[[ $address == http://127.0.0.1:*token=* ]]

share=$(dirname "$(command -v shapedex)")/../share
for file in man/man1/shapedex.1 bash-completion/completions/shapedex zsh/site-functions/_shapedex \
  fish/vendor_completions.d/shapedex.fish; do
  grep -q distinguish "$share/$file"
done
