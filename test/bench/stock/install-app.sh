source "$(dirname "$0")/common.sh"
name=$1 environment=$2 wait=$3

cp "$inputs/app.tgz" "$environment/"
sed "s/the-environment/$environment/g; s/the-app/$name/g" "$inputs/values/app.yaml" >values.yaml
flux create helmrelease "$name" --namespace "$environment" --source GitRepository/pcloud --chart ./app.tgz \
  --values values.yaml --export >"$environment/$name.yaml"
(cd "$environment" && kustomize edit add resource "$name.yaml")
push "$environment" "Add $name"

[ "$wait" = true ] || exit 0
flux reconcile kustomization pcloud --namespace "$environment" --with-source
kubectl wait --for=create "deployment/$name" --namespace "$environment" --timeout=5m
kubectl wait --for=condition=Available "deployment/$name" --namespace "$environment" --timeout=5m
kubectl wait --for=condition=Ready certificates --all --namespace "$environment" --timeout=5m
