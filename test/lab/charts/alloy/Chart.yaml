apiVersion: v2
name: alloy
description: A stand-in for the chart alloy, for the lab only
version: 1.11.1
appVersion: v1.18.1
