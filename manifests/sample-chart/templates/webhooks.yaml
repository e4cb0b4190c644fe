{{- $host := printf "webhook.%s.svc" .Release.Namespace }}
{{- $ca := genCA .Values.certificate.authority 365 }}
{{- $certificate := genSignedCert $host nil (prepend .Values.certificate.otherNames $host) 365 $ca }}
apiVersion: v1
kind: Secret
metadata: {name: certificate}
type: kubernetes.io/tls
data:
  tls.crt: {{ $certificate.Cert | b64enc }}
  tls.key: {{ $certificate.Key | b64enc }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: config.sample.test}
webhooks:
- name: config.sample.test
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  clientConfig:
    caBundle: {{ $ca.Cert | b64enc }}
    service: {name: webhook, namespace: {{ .Release.Namespace }}, path: /validate}
  objectSelector:
    matchLabels: {app.kubernetes.io/part-of: sample}
  rules:
  - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: widgets.sample.test}
webhooks:
- name: widgets.sample.test
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  clientConfig:
    caBundle: {{ $ca.Cert | b64enc }}
    service: {name: webhook, namespace: {{ .Release.Namespace }}, path: /validate}
  rules:
  - {apiGroups: [sample.test], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [widgets]}
