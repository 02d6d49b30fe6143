apiVersion: v2
name: metallb
description: A stand-in for the MetalLB chart, for the lab only
version: 0.16.1
appVersion: v0.16.1
