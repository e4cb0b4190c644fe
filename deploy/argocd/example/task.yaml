apiVersion: tekton.dev/v1
kind: Task
metadata:
  name: hello
  namespace: default
  annotations:
    # The daemon is in wave 0, and is Ready once its releases are usable.
    argocd.argoproj.io/sync-wave: "1"
    # The kind does not exist yet when the first sync begins.
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
spec:
  steps:
  - name: hello
    image: busybox
    command: [echo, hello]
