apiVersion: v1
kind: Namespace
metadata: {name: NAME}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: lamps.NAME.compat.test}
spec:
  group: NAME.compat.test
  scope: Namespaced
  names: {kind: Lamp, plural: lamps}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          watts: {type: integer}
---
apiVersion: NAME.compat.test/v1
kind: Lamp
metadata: {name: desk, namespace: NAME}
watts: 1
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: NAME}
data: {colour: blue, greeting: hello}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: logging, namespace: NAME}
data: {level: info, format: text}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: only-in-v1, namespace: NAME}
---
apiVersion: v1
kind: Secret
metadata: {name: token, namespace: NAME}
stringData: {token: made-up-1}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: server, namespace: NAME}
spec:
  selector:
    matchLabels: {app: server}
  template:
    metadata:
      labels: {app: server}
    spec:
      containers:
      - name: server
        image: images.test/server:1
        envFrom: [{configMapRef: {name: settings}}]
        resources: {requests: {cpu: 0.5}}
---
apiVersion: v1
kind: Service
metadata: {name: server, namespace: NAME}
spec:
  selector: {app: server}
  ports: [{port: 443}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, namespace: NAME}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: migrate, image: "images.test/migrate:1"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: NAME}
webhooks:
- name: config.NAME.compat.test
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig:
    service: {name: server, namespace: NAME}
  namespaceSelector:
    matchLabels: {kubernetes.io/metadata.name: NAME}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
