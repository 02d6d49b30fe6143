apiVersion: v2
name: kube-state-metrics
description: A stand-in for the chart kube-state-metrics, for the lab only
version: 8.4.0
appVersion: 2.20.0
