# Tenant lockdown and decryption. The controllers keep their default timing.
resources:
  - gotk-components.yaml
  - gotk-sync.yaml
patches:
  - target: { kind: Deployment, name: (kustomize|helm)-controller }
    patch: |
      - { op: add, path: /spec/template/spec/containers/0/args/-, value: --no-cross-namespace-refs=true }
      - { op: add, path: /spec/template/spec/containers/0/args/-, value: --default-service-account=pcloud }
  - target: { kind: Deployment, name: kustomize-controller }
    patch: |
      - { op: add, path: /spec/template/spec/containers/0/args/-, value: --no-remote-bases=true }
  - target: { kind: Kustomization, name: flux-system }
    patch: |
      - { op: add, path: /spec/serviceAccountName, value: kustomize-controller }
      - { op: add, path: /spec/decryption, value: { provider: sops, secretRef: { name: sops-age } } }
