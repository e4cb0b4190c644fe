{{- $lower := randAlphaNum 20 | lower }}
apiVersion: v1
kind: Secret
metadata: {name: drawn}
stringData:
  level: {{ .Values.level }}
  plain: {{ randAlphaNum 20 | quote }}
  lower: {{ $lower | quote }}
  hash: {{ htpasswd "user" $lower | quote }}
  sum: {{ randAlphaNum 20 | sha256sum | quote }}
  pin: {{ randNumeric 4 | quote }}
  made: {{ now | date "2006-01-02 15:04:05" | quote }}
{{- range .Values.users }}
---
apiVersion: v1
kind: Secret
metadata: {name: login-{{ . }}}
stringData: {password: {{ randAlphaNum 20 | quote }}}
{{- end }}
{{- if .Values.extra }}
---
apiVersion: v1
kind: Secret
metadata: {name: extra}
stringData: {password: {{ randAlphaNum 20 | quote }}}
{{- end }}
