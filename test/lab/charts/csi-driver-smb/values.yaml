linux:
  kubelet: /var/lib/kubelet
windows:
  enabled: true
