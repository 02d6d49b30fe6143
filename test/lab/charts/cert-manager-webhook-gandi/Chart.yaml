apiVersion: v2
name: cert-manager-webhook-gandi
description: A stand-in for the lab. It registers no APIService, since nothing here would answer for one.
version: v0.5.1
appVersion: 0.5.0
