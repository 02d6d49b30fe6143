apiVersion: v2
name: longhorn
description: A stand-in for the Longhorn chart, for the lab only
version: 1.12.1
appVersion: v1.12.1
