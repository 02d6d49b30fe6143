description: A BitTorrent client with a web page
homepage: https://www.qbittorrent.org
keywords: [downloads]
image:
  repository: lscr.io/linuxserver/qbittorrent
  tag: 5.2.3_v2.0.13-ls469
volumes:
  config: {path: /config, size: 1Gi, description: Settings and the list of torrents}
  downloads: {path: /downloads, size: 20Gi, description: Downloaded files, media: true}
publicPorts:
  - {port: 6881, protocol: TCP}
  - {port: 6881, protocol: UDP}
generatedSecrets:
  adminPassword: {description: The first password of the user admin}
