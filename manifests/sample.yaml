# A small release with Tekton's shape: the pod needs a ConfigMap that its own webhook validates,
# and it fills in its webhooks' rules and CA. sample-webhook/switches.go lists the other shapes.
apiVersion: v1
kind: Namespace
metadata:
  name: sample
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.sample.test
spec:
  group: sample.test
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: webhook, namespace: sample}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: webhook, namespace: sample}
rules:
- apiGroups: [""]
  resources: [configmaps, secrets]
  verbs: [get, watch, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: webhook, namespace: sample}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: webhook}
subjects: [{kind: ServiceAccount, name: webhook, namespace: sample}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: sample-webhook}
rules:
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [config.sample.test, defaults.sample.test, widgets.sample.test]
  verbs: [get, watch, create, update, patch]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [widgets.sample.test, gadgets.sample.test]
  verbs: [get, watch, create, update, patch]
- apiGroups: [sample.test]
  resources: [widgets]
  verbs: [list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: sample-webhook}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sample-webhook}
subjects: [{kind: ServiceAccount, name: webhook, namespace: sample}]
---
apiVersion: v1
kind: Secret
metadata: {name: certificate, namespace: sample}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: config.sample.test}
webhooks:
- name: config.sample.test
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  timeoutSeconds: 3
  clientConfig:
    service: {name: webhook, namespace: sample, path: /validate}
  objectSelector:
    matchLabels: {app.kubernetes.io/part-of: sample}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: widgets.sample.test}
webhooks:
- name: widgets.sample.test
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  timeoutSeconds: 3
  clientConfig:
    service: {name: webhook, namespace: sample, path: /validate}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: defaults.sample.test}
webhooks:
- name: defaults.sample.test
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  timeoutSeconds: 3
  clientConfig:
    service: {name: webhook, namespace: sample, path: /mutate}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: sample
  labels: {app.kubernetes.io/part-of: sample}
data:
  colour: blue
  greeting: hello
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: logging
  namespace: sample
  labels: {app.kubernetes.io/part-of: sample}
data:
  level: info
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: webhook, namespace: sample}
spec:
  selector:
    matchLabels: {app: webhook}
  template:
    metadata:
      labels: {app: webhook}
    spec:
      serviceAccountName: webhook
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: webhook
        image: images.test/webhook:1
        env:
        - {name: RELEASE, value: sample}
        ports:
        - {name: https, containerPort: 8443}
        readinessProbe:
          httpGet: {path: /, port: 8080}
          periodSeconds: 1
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata: {name: webhook, namespace: sample}
spec:
  selector: {app: webhook}
  ports:
  - {name: https, port: 443, targetPort: https}
