# yaml-language-server: $schema=../../docs/schemas/fleet.schema.json
# Run `pcloud cluster add -f fleet.yaml --batch-size 2` against the first cluster.
# A member takes the settings of pcloud.yaml, but for those that it has from the first cluster.
defaults:
  owner: shops
  timeout: 20m

members:
  # Imported: clusters that your kubeconfig already reaches.
  - name: edge-10
    context: edge-10
    addressPool: [10.0.10.240-10.0.10.250]
    skipCharts: true
  - name: edge-2
    context: edge-2
    addressPool: [10.0.2.240-10.0.2.250]
    domain: edge-2.example.com

  # Custom: k3s goes on these hosts, over SSH.
  - name: depot
    owner: logistics
    addressPool: [10.0.20.240-10.0.20.250]
    machines:
      ssh: { user: admin }
      bastion: { host: gate.depot.example.com, user: admin }
      pools:
        - { name: servers, role: server, hosts: [10.0.20.11] }

  # Provisioned: the command makes the hosts and prints their addresses. It runs in this file's folder.
  - name: cloud-1
    owner: web
    addressPool: [10.0.30.240-10.0.30.250]
    provision: tofu -chdir="$PCLOUD_CLUSTER" apply -auto-approve >&2 && tofu -chdir="$PCLOUD_CLUSTER" output -json hosts
    machines:
      ssh: { user: admin }
