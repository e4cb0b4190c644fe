apiVersion: v1
kind: Namespace
metadata:
  name: installer-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    # It holds the records of all releases.
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: watchdog
  namespace: installer-system
