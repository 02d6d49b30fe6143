# yaml-language-server: $schema=../docs/schemas/environment.schema.json
# An image from outside the catalog, here the feed reader Miniflux, with a database beside it.
#   ADMIN_PASSWORD=... pcloud apply -f environments/own-image.yaml
name: feeds

apps:
  db:
    app: postgres
    values:
      database: miniflux
      keepDumps: 14

  reader:
    image: docker.io/miniflux/miniflux:2.2.13
    values:
      port: 8080
      healthPath: /healthcheck
      user: 65534
      readOnlyRoot: true
      variables:
        RUN_MIGRATIONS: 1
        CREATE_ADMIN: 1
        ADMIN_USERNAME: admin
        # The database has no TLS. Only this environment's pods can reach it.
        PGSSLMODE: disable
      variablesFrom:
        DATABASE_URL: {app: db, key: uri}
    secrets:
      secretVariables.ADMIN_PASSWORD: {env: ADMIN_PASSWORD}
