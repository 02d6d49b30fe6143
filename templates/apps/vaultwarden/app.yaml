description: A password manager for the Bitwarden apps
homepage: https://github.com/dani-garcia/vaultwarden
keywords: [passwords, vault]
image:
  repository: ghcr.io/dani-garcia/vaultwarden
  tag: 1.37.2
volumes:
  data: {path: /data, size: 2Gi, description: Vaults and attachments}
generatedSecrets:
  adminToken: {description: Opens the page /admin, length: 48, replaceable: true}
