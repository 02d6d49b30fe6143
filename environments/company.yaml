# yaml-language-server: $schema=../docs/schemas/environment.schema.json
# A small company: one login, shared passwords, chat and a status page, on its own domain.
#   SMTP_PASSWORD=... pcloud apply -f environments/company.yaml
name: company
domain: office.example.com
owner: it@example.com
quota:
  cpu: 4
  memory: 8Gi
  storage: 100Gi

apps:
  login:
    app: pocket-id

  vault:
    app: vaultwarden
    values:
      smtp:
        host: mail.example.com
        from: vault@example.com
        username: vault@example.com
    secrets:
      smtp.password: {env: SMTP_PASSWORD}

  chat:
    app: matrix

  status:
    app: uptime-kuma
