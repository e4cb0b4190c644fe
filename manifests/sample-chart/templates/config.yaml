apiVersion: v1
kind: Secret
metadata: {name: password}
data:
  password: {{ .Values.password | default (randAlphaNum 24) | b64enc }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels: {app.kubernetes.io/part-of: sample}
data:
  colour: {{ .Values.colour | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: logging
  labels: {app.kubernetes.io/part-of: sample}
data:
  level: info
