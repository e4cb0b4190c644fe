apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: installer
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./deploy/daemon
  interval: 10m
  retryInterval: 1m
  prune: true
  # The pod is Ready only once its releases are installed and proven.
  wait: true
  timeout: 7m
