description: A DNS server that blocks ads and trackers for the whole network
homepage: https://pi-hole.net
keywords: [pi-hole, adblock]
image:
  repository: docker.io/pihole/pihole
  tag: 2026.07.2
volumes:
  data: {path: /etc/pihole, size: 2Gi, description: Block lists and the query log}
publicPorts:
  - {port: 53, protocol: TCP}
  - {port: 53, protocol: UDP}
generatedSecrets:
  adminPassword: {description: Opens the admin page, replaceable: true}
