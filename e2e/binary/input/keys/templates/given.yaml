apiVersion: v1
kind: ConfigMap
metadata: {name: given}
data: {file: "{{ .Values.file }}", inline: "{{ .Values.inline }}"}
