apiVersion: v2
name: grafana
description: A stand-in for the chart grafana, for the lab only
version: 12.11.1
appVersion: 13.2.0
