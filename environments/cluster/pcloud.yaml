# yaml-language-server: $schema=../../docs/schemas/config.schema.json
# The settings of a cluster. Copy this file, change addressPool, and run `pcloud bootstrap` beside it.
# To use a line that starts with "#" and no space, take the "#" away.

# Free addresses on the network of the nodes, outside the range of its DHCP server.
addressPool: [192.168.1.240-192.168.1.250]

# Pin these if DNS or a router points at them. Default: the first free ones of the pool.
#softServeIp: 192.168.1.240
#ingressIp: 192.168.1.241

# Apps answer at APP.ENVIRONMENT.DOMAIN. Default: a nip.io name, which needs no DNS of your own.
#domain: cloud.example.com

# Certificates come from the cluster's own CA (`pcloud ca`), unless you choose Let's Encrypt.
#certificates:
#  mode: letsencrypt-cloudflare
#  email: admin@example.com
#dnsTokenFile: ~/.config/cloudflare-token

# Where each node keeps volumes, and on how many nodes. Default: all of them, at most 3.
storageDir: /var/lib/longhorn
#volumeDefaultReplicaCount: 2

# The SSH key that administers the git server. A path starts at this file's folder, or at ~.
#adminPrivKey: ~/.ssh/id_ed25519

# Parts that the cluster already has, which pcloud then uses instead of its own.
#existing:
#  storageClass: local-path
