description: Watches sites and services, and tells you when one is down
homepage: https://github.com/louislam/uptime-kuma
keywords: [monitoring, status]
image:
  repository: docker.io/louislam/uptime-kuma
  tag: 2.5.3-rootless
firstVisitorIsAdmin: true
volumes:
  data: {path: /app/data, size: 2Gi, description: Monitors and their history}
