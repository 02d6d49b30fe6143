apiVersion: v2
name: victoria-metrics-alert
description: A stand-in for the chart victoria-metrics-alert, for the lab only
version: 0.47.0
appVersion: v1.150.0
