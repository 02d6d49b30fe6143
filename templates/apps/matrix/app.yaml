description: Synapse, a Matrix server for chat
homepage: https://github.com/element-hq/synapse
keywords: [element, messaging]
image:
  repository: ghcr.io/element-hq/synapse
  tag: v1.157.1
volumes:
  data: {path: /data, size: 10Gi, description: Messages and uploads}
generatedSecrets:
  registrationSecret: {description: Lets its holder add users and admins, length: 48, replaceable: true}
  macaroonSecret: {description: Signs tokens, length: 48}
  formSecret: {description: Signs forms, length: 48, replaceable: true}
  # Read as base64, 43 characters are the 32 bytes of an Ed25519 seed.
  signingKey: {description: The server's identity towards other servers, length: 43}
  signingKeyId: {description: The name of that key, length: 16}
fixedValues: [serverName]
defaultToHost: [serverName]
