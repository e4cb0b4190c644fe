apiVersion: tekton.dev/v1
kind: Task
metadata:
  name: hello
  namespace: default
spec:
  steps:
  - name: hello
    image: busybox
    command: [echo, hello]
