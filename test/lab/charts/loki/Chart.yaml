apiVersion: v2
name: loki
description: A stand-in for the chart loki, for the lab only
version: 18.11.0
appVersion: 3.7.6
