source "$(dirname "$0")/common.sh"

for name; do
  start_environment_repo "$name"
  add_environment "$name"
done
push platform "Add $*"
flux reconcile kustomization flux-system --with-source
kubectl wait --for=condition=Ready kustomization/pcloud --namespace "$name" --timeout=5m
