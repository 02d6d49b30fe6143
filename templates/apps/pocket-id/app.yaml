description: Single sign-on (OpenID Connect) with passkeys
homepage: https://pocket-id.org
keywords: [oidc, sso, login]
image:
  repository: ghcr.io/pocket-id/pocket-id
  tag: v2.14.0
firstVisitorIsAdmin: true
oidcIssuerPath: /
volumes:
  data: {path: /app/data, size: 1Gi, description: Users and clients}
generatedSecrets:
  encryptionKey: {description: Encrypts the signing keys on the volume, length: 48}
