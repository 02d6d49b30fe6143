# Versions before v0.12.2 have access control holes.
image: charmcli/soft-serve:v0.12.2

# Public keys of the user `admin`, copied to it when the database is created.
# After that, change them over SSH, with `user add-pubkey` and `user remove-pubkey`.
adminKeys: []

# An existing Secret whose `host-key` is the server's unencrypted private key.
hostKeySecret: ''

# The load balancer address that serves git on port 22.
address: ''

# CIDR blocks that may reach that address. Empty means all.
sourceRanges: []

# Set this only if the load balancer serves a class: MetalLB ignores any class but its own.
loadBalancerClass: ''

storage:
  # Empty means the cluster's default class.
  className: ''
  size: 2Gi
