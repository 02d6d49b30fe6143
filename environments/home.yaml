# yaml-language-server: $schema=../docs/schemas/environment.schema.json
# A household: passwords, films and an ad blocker.
#   pcloud apply -f environments/home.yaml
name: home

shares:
  # One volume that both the downloader and the player mount. For a NAS, give instead of size:
  #   nfs: nas.lan:/volume1/media
  media:
    size: 20Gi

apps:
  vault:
    app: vaultwarden

  jellyfin:
    values:
      volumes:
        media: {share: media}

  qbittorrent:
    values:
      volumes:
        downloads: {share: media}

  pihole:
    values:
      timeZone: Europe/Paris
      upstreams: [9.9.9.9, 149.112.112.112]
