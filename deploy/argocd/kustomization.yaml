# The Job of ../job, as a resource that Argo CD tracks. Its Application must prune; see application.yaml.
# As a hook, the Job would leave the Application Healthy after a failure, and would not run for a revert or a new image.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../job
patches:
- target: {kind: Job}
  patch: |
    - {op: add, path: /metadata/annotations/argocd.argoproj.io~1sync-options, value: "Force=true,Replace=true"}
