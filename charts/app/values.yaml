# values.schema.json describes each value. `image` and `port` are required.
imagePullSecrets: []
command: []
args: []
health: {}
security: {}
resources: {}
variables: {}
secretVariables: {}
volumes: {}
scratch: []
files: {}
secretFiles: {}
initContainers: []
cronJobs: {}
