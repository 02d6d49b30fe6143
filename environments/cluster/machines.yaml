# yaml-language-server: $schema=../../docs/schemas/cluster.schema.json
# Three machines behind a bastion. Copy this file, change the addresses, and run `pcloud cluster up -f FILE`.
# It takes every setting of pcloud.yaml too.

name: home

# Free addresses on the network of the machines, outside the range of its DHCP server.
addressPool: [192.168.1.240-192.168.1.250]

# Who may reach the git server. Behind a bastion, pcloud comes from the bastion's address.
gitSourceRanges: [192.168.1.0/24]

machines:
  # Leave this out if you reach the machines directly, or through a ProxyJump of ~/.ssh/config.
  bastion:
    host: bastion.example.com
    user: admin

  # The login on each host: root, or a user with sudo.
  ssh:
    user: admin

  # A name for the API that outlives any one server. pcloud itself fails over without it.
  apiName: api.example.com

  pools:
    # One server, or three to survive the loss of one. Servers run apps too.
    - name: main
      role: server
      hosts: [192.168.1.11, 192.168.1.12, 192.168.1.13]
      labels:
        topology.kubernetes.io/zone: basement

    # Workers add room, and take no part in etcd.
    - name: gpu
      role: worker
      hosts: []
      taints: [gpu=true:NoSchedule]
      annotations:
        example.com/owner: Media team
