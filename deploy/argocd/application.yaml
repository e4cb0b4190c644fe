apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: installer
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git # the repository that has your copy of deploy/
    targetRevision: main
    path: deploy/argocd/example # the daemon and a dependant; deploy/argocd is the Job
  destination:
    server: https://kubernetes.default.svc
  syncPolicy:
    # Without prune, the Job of an earlier config stays, and a revert to that config does not run.
    automated: {prune: true, selfHeal: true}
    # Only this way can a ConfigMap with a gzipped release be applied.
    syncOptions: [ServerSideApply=true]
