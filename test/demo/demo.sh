#!/usr/bin/env bash
# Runs in the lab: from an empty cluster to apps that answer over HTTPS.
set -euo pipefail

show() {
  printf '\n$ %s\n' "$*"
  eval "$*"
}

show cat pcloud.yaml
show pcloud bootstrap
show pcloud env create home
show pcloud app install podinfo --env home --set "message='Hello from git'"
show pcloud app install vaultwarden --env home
show pcloud app list --env home
show 'pcloud ca > ca.crt'
# The lab runs no containers, so its stand-in for podinfo answers with the pod's settings.
show 'curl -fsS --cacert ca.crt https://podinfo.home.lab.test | tee answer.json'
grep -q 'Hello from git' answer.json
echo
show pcloud clone --env home home
show git -C home --no-pager log --oneline
printf '\nThe demo passed. To look around in a lab yourself: npm run lab\n'
