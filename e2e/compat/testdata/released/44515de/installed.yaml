apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:40Z"
  labels:
    kubernetes.io/metadata.name: installed-44515de
    staged-installer/release: installed-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:installed-44515de
    operation: Apply
    time: "2026-12-31T11:01:40Z"
  name: installed-44515de
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:39Z"
  labels:
    kubernetes.io/metadata.name: installed-44515de-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: staged-installer:installed-44515de
    operation: Update
    time: "2026-12-31T11:01:39Z"
  name: installed-44515de-state
spec:
  finalizers:
  - kubernetes
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2026-12-31T11:01:40Z"
  labels:
    staged-installer/release: installed-44515de
  managedFields:
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:spec:
        f:group: {}
        f:names:
          f:kind: {}
          f:plural: {}
        f:scope: {}
        f:versions: {}
    manager: staged-installer:installed-44515de
    operation: Apply
    time: "2026-12-31T11:01:40Z"
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:acceptedNames:
          f:kind: {}
          f:listKind: {}
          f:plural: {}
          f:singular: {}
        f:conditions:
          k:{"type":"Established"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"NamesAccepted"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
    manager: kube-apiserver
    operation: Update
    subresource: status
    time: "2026-12-31T11:01:40Z"
  name: lamps.installed-44515de.compat.test
spec:
  conversion:
    strategy: None
  group: installed-44515de.compat.test
  names:
    kind: Lamp
    listKind: LampList
    plural: lamps
    singular: lamp
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          watts:
            type: integer
        type: object
    served: true
    storage: true
---
apiVersion: v1
data:
  outcome: succeeded
  release: installed-44515de
  revision: "1"
  source: v1.yaml
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:42Z"
  labels:
    staged-installer/summary: installed-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:outcome: {}
        f:release: {}
        f:revision: {}
        f:source: {}
      f:metadata:
        f:labels:
          .: {}
          f:staged-installer/summary: {}
    manager: staged-installer:installed-44515de
    operation: Update
    time: "2026-12-31T11:01:42Z"
  name: staged-installer.installed-44515de
  namespace: installed-44515de-state
---
apiVersion: v1
data:
  format: text
  level: info
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:40Z"
  labels:
    staged-installer/release: installed-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:format: {}
        f:level: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:installed-44515de
    operation: Apply
    time: "2026-12-31T11:01:40Z"
  name: logging
  namespace: installed-44515de
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:40Z"
  labels:
    staged-installer/release: installed-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:installed-44515de
    operation: Apply
    time: "2026-12-31T11:01:40Z"
  name: only-in-v1
  namespace: installed-44515de
---
apiVersion: v1
data:
  colour: blue
  greeting: hello
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:40Z"
  labels:
    staged-installer/release: installed-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:colour: {}
        f:greeting: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:installed-44515de
    operation: Apply
    time: "2026-12-31T11:01:40Z"
  name: settings
  namespace: installed-44515de
---
apiVersion: v1
data:
  inventory.json.gz: H4sIAAAAAAAA/6SUTY/TPBDH78/H8Lmt4tRjO70+e0LAgZXggDiM7XHWamJHsVuxQvvdUWjJplsQXe050fxm/i/++oPtQ3Rsx/5P0Yf2Aw5sxSL2lAe0xHYsxFyw68ithQAOjs7f2Y51qW1DbNmKudBSLmzHfC1lpRvTKDIgwLKn1VsIKXaP6xDXR76EENTeVEJ53YCWvHkjJFMpIbZ5iXBS1B6VRG6wQtC/EO2YDgPbMRwCfS8Uc0gxb/Y6b0Jiq1nIQy6p/0Q5HUZLd+RDDCWkuNAN+yFvroTd2NQPWDZlknKhaSOJbw3QlqOwguDFLsO0+NnEOxq69NhTnAbc6GKm8UjjEqiEA+4AdW09aF9dAA0W+/BMfJfM7ag+tCOWKUFzYMhbr1SjjNTAfY0XrH9JdL76PfavSK2jvF9usBXSVxJEhaS3Ak9Wnyd/nItwkvMvfZivQcMNtyA4Vwoc1stZ92RHeoUvJe1pCs08HDznANYpK7Wu6CL29zQeg/3dzRu6e+26VVJYEkpD3UjkL2Lm+pCnvI/UhlxGnBJ9Ff3P2AWHU5m+kHlIaX96VA6n358L8Kc3ZT6zrpUA65WtK68bU7Gnb//9DAAA//+eSFowpwQAAA==
  record.json: eyJmb3JtYXQiOjEsIm5hbWUiOiJpbnN0YWxsZWQtNDQ1MTVkZSIsInJldmlzaW9ucyI6W3sibnVtYmVyIjoxLCJkaWdlc3QiOiIzZDgyZjA4NTdlMWVmNWJjZWI2NDRlZjgxYTdmYTMzNDU4ZDZhODYyM2FjYzAwYzJjNmJiMzRhNDk2YWY2ZmRhIiwiaW5wdXQiOiI5NDIwNWRkYjUwNjU1ZmQxOGQzMDY4ZTA2YWU1ZjZmOTIwYjNhOTI3YjFmZDA5ZWJiMjY3MmY5OTg0NTg3ZGE3Iiwic291cmNlcyI6WyJ2MS55YW1sIl0sIm9iamVjdHMiOjExLCJvdXRjb21lIjp7InN0YXR1cyI6InN1Y2NlZWRlZCIsInRpbWUiOiIyMDI2LTEyLTMxVDExOjAxOjQyWiJ9LCJjb250ZW50Ijp7InNoYTI1NiI6IjYxODJhNzBhMDAyZjUzNmU2MWFjNmExYTk5NzczMTllZGFhNTY5YzU1ZTk2MThlMzE4YzkyOGRjODFiNWJhYWQiLCJwYXJ0cyI6MX19XSwiY3VycmVudCI6MSwib3V0Y29tZSI6eyJzdGF0dXMiOiJzdWNjZWVkZWQiLCJ0aW1lIjoiMjAyNi0xMi0zMVQxMTowMTo0MloifX0=
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:39Z"
  labels:
    staged-installer/record: installed-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:inventory.json.gz: {}
        f:record.json: {}
      f:metadata:
        f:labels:
          .: {}
          f:staged-installer/record: {}
      f:type: {}
    manager: staged-installer:installed-44515de
    operation: Update
    time: "2026-12-31T11:01:42Z"
  name: staged-installer.installed-44515de
  namespace: installed-44515de-state
type: staged-installer/record
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWTXPbNhC992fsmVaiWHZS3jK202knzXis1plpRwcIXNGo8FUAZKzR8L93FqAsKoFEuSfToJa7+97bh92CZgqhBKF9YFJidTGbXU2vKoQivvKWcXpf4Yo1MkAB3jSOo4fyb2inkw1TEhYFVIY3CnWg8y2Y5T/IA5RbYFY8ovPCaCihnUIBa6ErKOHLy8cLUBhYxQKjgKP1dF0BxolapC/FzOUUuuJoOmYFPgfUlN1P1h/8RJg3wxpuGh+MesDU0i2uhBaBSs2WJJmyfvIDUBNulGVhEtAH6ArwFjk1UjvT2ByyBwE9yhTQA/OZKQsFWNk4JqGEmDZ+mBtLVLwgV0EBbQI3wd5jF1v0/AlVRNRY1B/vf328nL8cWWcsuiCIxi18Y4F420LYxARCB6zRASHeH/WE0olH12IFZXANFuCDcazG9G+3yJJ0dYqkk3gesNUDkxFLhX79nV5/1HNX7Bqd5pT07t2pKiOkO4lyI03joISlbGhOaocYhK6hhCeU0hBZPZk3Rq9E/TsjRjOFewwU6MeLz5b8/uySV8YpFqCEgM80xBJbJHEJvXpFudLUNfV5aA0ZqHPVXo4DfB5oRsvNhdAXkZOhR51byPmwBbNGspvl10/rv+bTKb95+zxgd47cIcGZoTaF/q8CZyOuZv3BXNyilWZD5ntMZK5FN17K3ro8SuTBOPIExQJ/+syWKKNFMEueFj2gNwhUVrKA8bcDH5fHQ3YOyY0OTGh0yb1Qt5+cUfGZ7+bmAVeDW+FlXrpuUYBQ0XnSXx8N+E2qrNxJY19rAa73+diHw38b9Mn2uG2gfDu56joysKyFza5HR60X7xxdKzjZQnbeX0uFNa6/U+kJytnsklofMvQdJbnZuz45e0ui+EBSv5llvgElakdkj+p6L6YwEMgR5nNE9pmGTO6SEwAOfWAu3Bsp+IYuRUyCzLJ3/fPJNaFSwtMl6rAWPjhGK0BuXXhkUlSMDPsrLp+MWSd3b1JEHrD8PZTCk+zZLv0DtgK/9dtSv1/RasWlQB1SLpIrSZwUtl+W+nEcJaVLv4Cyn6+RZWbwvflxR1g3S3QaA8b1aif6yck9zjUybpBxP/yFFqXYL3W7XxgHENC2EkGOZzcPdx//uIMC/ry/pYckh/1amsxDMethEYdFVHi3WiGnSYIvRiN0i9yYvP9AL376LwAA//+rxUm/FQsAAA==
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:39Z"
  labels:
    staged-installer/blob: installed-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:part: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:staged-installer/blob: {}
      f:type: {}
    manager: staged-installer:installed-44515de
    operation: Update
    time: "2026-12-31T11:01:39Z"
  name: staged-installer.installed-44515de.6182a70a002f536e.0
  namespace: installed-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  token: bWFkZS11cC0x
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:40Z"
  labels:
    staged-installer/release: installed-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:token: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:installed-44515de
    operation: Apply
    time: "2026-12-31T11:01:40Z"
  name: token
  namespace: installed-44515de
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  creationTimestamp: "2026-12-31T11:01:40Z"
  labels:
    staged-installer/release: installed-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:spec:
        f:ports:
          k:{"port":443,"protocol":"TCP"}:
            .: {}
            f:port: {}
        f:selector: {}
    manager: staged-installer:installed-44515de
    operation: Apply
    time: "2026-12-31T11:01:40Z"
  name: server
  namespace: installed-44515de
spec:
  internalTrafficPolicy: Cluster
  ipFamilies:
  - IPv4
  ipFamilyPolicy: SingleStack
  ports:
  - port: 443
    protocol: TCP
    targetPort: 443
  selector:
    app: server
  sessionAffinity: None
  type: ClusterIP
---
apiVersion: apps/v1
kind: Deployment
metadata:
  creationTimestamp: "2026-12-31T11:01:40Z"
  labels:
    staged-installer/release: installed-44515de
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:spec:
        f:selector: {}
        f:template:
          f:metadata:
            f:labels:
              f:app: {}
          f:spec:
            f:containers:
              k:{"name":"server"}:
                .: {}
                f:envFrom: {}
                f:image: {}
                f:name: {}
                f:resources:
                  f:requests:
                    f:cpu: {}
    manager: staged-installer:installed-44515de
    operation: Apply
    time: "2026-12-31T11:01:40Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:availableReplicas: {}
        f:conditions:
          .: {}
          k:{"type":"Available"}:
            .: {}
            f:lastTransitionTime: {}
            f:lastUpdateTime: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Progressing"}:
            .: {}
            f:lastTransitionTime: {}
            f:lastUpdateTime: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
        f:readyReplicas: {}
        f:replicas: {}
        f:updatedReplicas: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-31T11:01:40Z"
  name: server
  namespace: installed-44515de
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: server
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: server
    spec:
      containers:
      - envFrom:
        - configMapRef:
            name: settings
        image: images.test/server:1
        imagePullPolicy: IfNotPresent
        name: server
        resources:
          requests:
            cpu: 500m
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
---
apiVersion: batch/v1
kind: Job
metadata:
  creationTimestamp: "2026-12-31T11:01:40Z"
  labels:
    staged-installer/release: installed-44515de
  managedFields:
  - apiVersion: batch/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:spec:
        f:template:
          f:spec:
            f:containers:
              k:{"name":"migrate"}:
                .: {}
                f:image: {}
                f:name: {}
            f:restartPolicy: {}
    manager: staged-installer:installed-44515de
    operation: Apply
    time: "2026-12-31T11:01:40Z"
  - apiVersion: batch/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:completionTime: {}
        f:conditions: {}
        f:startTime: {}
        f:succeeded: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-31T11:01:41Z"
  name: migrate
  namespace: installed-44515de
spec:
  backoffLimit: 6
  completionMode: NonIndexed
  completions: 1
  manualSelector: false
  parallelism: 1
  podReplacementPolicy: TerminatingOrFailed
  suspend: false
  template:
    metadata: {}
    spec:
      containers:
      - image: images.test/migrate:1
        imagePullPolicy: IfNotPresent
        name: migrate
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Never
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  creationTimestamp: "2026-12-31T11:01:39Z"
  managedFields:
  - apiVersion: coordination.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:acquireTime: {}
        f:leaseDurationSeconds: {}
        f:leaseTransitions: {}
        f:renewTime: {}
    manager: staged-installer:installed-44515de
    operation: Update
    time: "2026-12-31T11:01:41Z"
  name: staged-installer.installed-44515de
  namespace: installed-44515de-state
spec:
  acquireTime: "2026-12-31T11:01:39.684924Z"
  leaseDurationSeconds: 14
  leaseTransitions: 0
  renewTime: "2026-12-31T11:01:41.945383Z"
---
apiVersion: installed-44515de.compat.test/v1
kind: Lamp
metadata:
  creationTimestamp: "2026-12-31T11:01:42Z"
  labels:
    staged-installer/release: installed-44515de
  managedFields:
  - apiVersion: installed-44515de.compat.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:watts: {}
    manager: staged-installer:installed-44515de
    operation: Apply
    time: "2026-12-31T11:01:42Z"
  name: desk
  namespace: installed-44515de
watts: 1
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  creationTimestamp: "2026-12-31T11:01:40Z"
  labels:
    staged-installer/release: installed-44515de
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:webhooks:
        k:{"name":"config.installed-44515de.compat.test"}:
          .: {}
          f:admissionReviewVersions: {}
          f:clientConfig:
            f:service:
              f:name: {}
              f:namespace: {}
          f:name: {}
          f:namespaceSelector: {}
          f:rules: {}
          f:sideEffects: {}
    manager: staged-installer:installed-44515de
    operation: Apply
    time: "2026-12-31T11:01:40Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.installed-44515de.compat.test"}:
          f:clientConfig:
            f:caBundle: {}
    manager: webhook
    operation: Update
    time: "2026-12-31T11:01:40Z"
  name: installed-44515de
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: CA-OF-THE-TEST
    service:
      name: server
      namespace: installed-44515de
      port: 443
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: config.installed-44515de.compat.test
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: installed-44515de
  objectSelector: {}
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - CREATE
    - UPDATE
    resources:
    - configmaps
    scope: '*'
  sideEffects: None
  timeoutSeconds: 10
