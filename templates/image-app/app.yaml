description: Any container image that answers HTTP on a port
customVolumes: true
