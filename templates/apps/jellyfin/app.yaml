description: A media server for films, series and music
homepage: https://jellyfin.org
keywords: [video, movies, streaming]
image:
  repository: docker.io/jellyfin/jellyfin
  tag: 10.11.11
firstVisitorIsAdmin: true
volumes:
  config: {path: /config, size: 10Gi, description: Settings and the library's index}
  media: {path: /media, size: 20Gi, description: Your media files, media: true}
