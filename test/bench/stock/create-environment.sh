source "$(dirname "$0")/common.sh"
name=$1 wait=$2
url=ssh://git@$GIT_IP/pcloud/$name
folder=platform/cluster/tenants/$name

start_repo "$name" "pcloud/$name"
echo 'resources: []' >"$name/kustomization.yaml"
push "$name" 'Start the repo'
add_user "$name"
soft repo collab add "pcloud/$name" "$name" read-only

mkdir "$folder"
sed "s/the-environment/$name/g; 1s/^/---\n/" -s "$inputs"/environments/the-environment/manifests/{namespace,account,guards}.yaml \
  >"$folder/tenant.yaml"
flux create secret git deploy-key --namespace "$name" --url "$url" --private-key-file "$name.key" --export |
  encrypt >"$folder/deploy-key.yaml"
kubectl create secret generic sops-age --namespace "$name" --from-file "$inputs/age.agekey" --dry-run=client -o yaml |
  encrypt >"$folder/age-key.yaml"
flux create source git pcloud --namespace "$name" --url "$url" --branch main --secret-ref deploy-key --export \
  >"$folder/link.yaml"
flux create kustomization pcloud --namespace "$name" --source pcloud --prune --service-account pcloud \
  --decryption-provider sops --decryption-secret sops-age --export >>"$folder/link.yaml"
(cd platform/cluster/tenants && kustomize edit add resource "$name"/*.yaml)
push platform "Add $name"

[ "$wait" = true ] || exit 0
flux reconcile kustomization flux-system --with-source
kubectl wait --for=condition=Ready kustomization/pcloud --namespace "$name" --timeout=5m
