{{- if .Values.webhook }}
{{- $ca := genCA .Values.host 365 }}
{{- $tls := genSignedCert "app" nil (list (printf "app.%s.svc" .Release.Namespace) .Values.host) 365 $ca }}
apiVersion: v1
kind: Secret
metadata:
  name: tls
data:
  tls.crt: {{ b64enc $tls.Cert }}
  tls.key: {{ b64enc $tls.Key }}
---
apiVersion: v1
kind: Service
metadata:
  name: app
spec:
  selector: {app: app}
  ports: [{port: 443}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ .Release.Name }}
webhooks:
- name: {{ .Release.Name }}.app.test
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig:
    service: {namespace: {{ .Release.Namespace }}, name: app}
    caBundle: {{ b64enc $ca.Cert }}
  namespaceSelector:
    matchLabels: {kubernetes.io/metadata.name: {{ .Release.Namespace }}}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [serviceaccounts]}]
{{- end }}
