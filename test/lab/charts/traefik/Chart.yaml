apiVersion: v2
name: traefik
description: A stand-in for the Traefik chart, for the lab only
version: 41.3.0
appVersion: v3.7.11
