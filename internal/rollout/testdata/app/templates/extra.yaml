{{- if .Values.extra }}
apiVersion: v1
kind: Secret
metadata:
  name: extra
stringData:
  token: {{ uuidv4 }}
{{- end }}
