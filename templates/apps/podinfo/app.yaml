description: A tiny web page for trying out a cluster
homepage: https://github.com/stefanprodan/podinfo
keywords: [demo, test]
image:
  repository: ghcr.io/stefanprodan/podinfo
  tag: 6.14.1
