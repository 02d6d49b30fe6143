description: A PostgreSQL database for other apps, with nightly dumps
homepage: https://www.postgresql.org
keywords: [sql]
image:
  repository: docker.io/library/postgres
  tag: 18.3-trixie
web: false
# Outside /var/lib/postgresql, where some tags declare a volume of their own that would hide ours.
volumes:
  data: {path: /srv/data, size: 5Gi, description: The databases}
  dumps: {path: /srv/dumps, size: 5Gi, description: The nightly dumps}
generatedSecrets:
  password: {description: The password of the database's owner}
  adminPassword: {description: The password of the superuser postgres}
fixedValues: [database, username]
noDowngradeAcross: major
