# The Job of ../job as a sync hook. Put what needs the releases in a later sync wave.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../job
patches:
- target: {kind: Job}
  patch: |
    - {op: add, path: /metadata/annotations/argocd.argoproj.io~1hook, value: Sync}
    - {op: add, path: /metadata/annotations/argocd.argoproj.io~1hook-delete-policy, value: "BeforeHookCreation,HookSucceeded"}
