apiVersion: v2
name: victoria-metrics-single
description: A stand-in for the chart victoria-metrics-single, for the lab only
version: 0.45.0
appVersion: v1.150.0
