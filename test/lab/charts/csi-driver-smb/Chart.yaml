apiVersion: v2
name: csi-driver-smb
description: A stand-in for the SMB CSI driver's chart, for the lab only
version: 1.20.3
appVersion: 1.20.3
