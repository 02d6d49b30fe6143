apiVersion: v2
name: cert-manager
description: A stand-in for the cert-manager chart, for the lab only
version: v1.21.1
appVersion: v1.21.1
