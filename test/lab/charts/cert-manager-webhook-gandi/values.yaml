groupName: acme.bwolf.me
logLevel: 2
replicaCount: null
gandiApiToken: ""
gandiPat: ""
