{{- /* Only a chart has this. The test renders it too, so it has only those of Helm's functions that accounts_test.go lists. */ -}}
{{- $v := .Values -}}
{{- $admin := $v.admin | default (randAlphaNum 16) -}}
apiVersion: v1
kind: Secret
metadata: {name: admin}
data:
  password: {{ $admin | b64enc }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: links}
data:
  url: postgres://admin:{{ $admin | urlquery }}@database/{{ $v.colour }}
  header: Basic {{ print "admin:" $admin | b64enc }}
  digest: "{{ $admin | sha256sum }}"

{{- if eq $v.userSecrets "shipped" }}
{{- range $v.users }}
---
apiVersion: v1
kind: Secret
metadata: {name: user-{{ . }}}
data:
  password: {{ randAlphaNum 16 | b64enc }}
{{- end }}
{{- end }}

{{- if eq $v.userFile "shipped" }}
---
apiVersion: v1
kind: Secret
metadata: {name: logins}
stringData:
  users.txt: |
    {{- range $v.users }}
    {{ . }}:{{ randAlphaNum 16 }}
    {{- end }}
{{- end }}

{{- if eq $v.tenantSecrets "shipped" }}
{{- range $v.tenants }}
---
apiVersion: v1
kind: Secret
metadata: {name: tenant, namespace: NAME-{{ . }}}
stringData:
  password: "{{ randAlphaNum 16 }}"
{{- end }}
{{- end }}

{{- if eq $v.disguise "lower" }}
---
apiVersion: v1
kind: Secret
metadata: {name: tokens}
stringData:
  {{- range $v.users }}
  {{ . }}: "{{ randAlphaNum 16 | lower }}"
  {{- end }}
{{- else if eq $v.disguise "sha256sum" }}
---
apiVersion: v1
kind: Secret
metadata: {name: digests}
stringData:
  users.txt: |
    {{- range $v.users }}
    {{ . }}:{{ randAlphaNum 16 | sha256sum }}
    {{- end }}
{{- end }}
