description: A control server for your own Tailscale network
homepage: https://headscale.net
keywords: [vpn, wireguard]
image:
  repository: ghcr.io/juanfont/headscale
  tag: 0.29.2
volumes:
  data: {path: /var/lib/headscale, size: 1Gi, description: The server's key and its list of devices}
noDowngradeAcross: minor
