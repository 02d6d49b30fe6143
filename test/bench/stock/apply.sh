source "$(dirname "$0")/common.sh"

start_environment_repo "$1"
add_apps "$@"
add_environment "$1"
push platform "Add $1"
flux reconcile kustomization flux-system --with-source
await_apps "$@"
