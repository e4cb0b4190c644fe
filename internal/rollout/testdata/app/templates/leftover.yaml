{{- if .Values.leftover }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: leftover
data:
  colour: blue
{{- end }}
