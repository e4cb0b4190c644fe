apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
      annotations:
        checksum: {{ include (print $.Template.BasePath "/secret.yaml") . | sha256sum }}
        rollme: {{ randAlphaNum 8 | quote }}
        time: {{ now | quote }}
    spec:
      containers: [{name: app, image: images.test/team/app:1}]
      {{- if .Values.webhook }}
      volumes: [{name: tls, secret: {secretName: tls}}]
      {{- end }}
