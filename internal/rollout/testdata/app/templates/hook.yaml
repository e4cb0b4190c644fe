apiVersion: batch/v1
kind: Job
metadata:
  name: prepare-{{ if .Release.IsInstall }}install{{ else }}upgrade{{ end }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: app, image: images.test/team/app:1}]
