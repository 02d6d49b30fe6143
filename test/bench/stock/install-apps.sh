source "$(dirname "$0")/common.sh"

add_apps "$@"
push "$1" "Add ${*:2}"
flux reconcile kustomization pcloud --namespace "$1" --with-source
await_apps "$@"
