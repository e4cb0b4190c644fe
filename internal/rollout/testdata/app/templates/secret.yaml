apiVersion: v1
kind: Secret
metadata:
  name: app
stringData:
  password: {{ .Values.password | default (randAlphaNum 20) | quote }}
