apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T08:39:04Z"
  labels:
    kubernetes.io/metadata.name: installed-3572af6
    staged-installer/release: installed-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:installed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:04Z"
  name: installed-3572af6
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T08:39:02Z"
  labels:
    kubernetes.io/metadata.name: installed-3572af6-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: staged-installer:installed-3572af6
    operation: Update
    time: "2026-12-26T08:39:02Z"
  name: installed-3572af6-state
spec:
  finalizers:
  - kubernetes
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2026-12-26T08:39:04Z"
  labels:
    staged-installer/release: installed-3572af6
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
    manager: staged-installer:installed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:04Z"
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
    time: "2026-12-26T08:39:05Z"
  name: lamps.installed-3572af6.compat.test
spec:
  conversion:
    strategy: None
  group: installed-3572af6.compat.test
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
  format: text
  level: info
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/release: installed-3572af6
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
    manager: staged-installer:installed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:05Z"
  name: logging
  namespace: installed-3572af6
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/release: installed-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:installed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:05Z"
  name: only-in-v1
  namespace: installed-3572af6
---
apiVersion: v1
data:
  colour: blue
  greeting: hello
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/release: installed-3572af6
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
    manager: staged-installer:installed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:05Z"
  name: settings
  namespace: installed-3572af6
---
apiVersion: v1
data:
  inventory.json.gz: H4sIAAAAAAAA/6SUTY/TMBCG7/wMn9vKH7ET58qeEHBgJTggDmN7nLWS2FHsVqzQ/ncUWrXpLoj9OCfyM37nef39F+lDdKQl71P0ofsEE9mQCCPmCSySloSYCwwDuq2QNQevTt9JS4bUdSF2ZENc6DAX0hImKHBhGKoaGWVAHjZvIaQ43G9D3B7YGuINNsZroZinmjf6jZCMpYTY5TXCOCeMcZSDEVI25g+im9N+Ii2BKeDPgjGHFPOub/IuJLI5B7nPJY1fMKf9bPEGfYihhBRXucE45d2TYHc2jROUXVmiXGVaW6m8Y95XXDdWykezTMvgpyXe4DSk+xHjcsAzt5hxPuB8DfQaoGG1QiZlxa6ABoq9uxA/JPN81Bi6GQquWZYZT8F645RljadXrP9FdLr1RxhfYK3D3K8ncKbyQgvKqLSO8mpt0+dzEY5x/qMPZ/219laKyjcKsaLySv9btDO+YC8l9bhIcz6cSicVcKcVp9pavx70FudDsEuyr946ApeqElzbpVjmkfJuDHnxfcYu5DLDYvQT9b/CEBwsZfqG5i6l/vio7I+/XwrwtzflkqEzAmXdIBXKVh7Jw493vwMAAP//JqEULqcEAAA=
  record.json: eyJmb3JtYXQiOjEsIm5hbWUiOiJpbnN0YWxsZWQtMzU3MmFmNiIsInJldmlzaW9ucyI6W3sibnVtYmVyIjoxLCJkaWdlc3QiOiJlM2NiOGFkM2E4OWNlYjJhYmVlZWU3MDIwOWVmMWFlMWQxZTdmOGE4MGJhMDIwMmRlNTNhNTdkN2U5Yjg2MDY2Iiwic291cmNlcyI6WyJ2MS55YW1sIl0sIm9iamVjdHMiOjExLCJvdXRjb21lIjp7InN0YXR1cyI6InN1Y2NlZWRlZCIsInRpbWUiOiIyMDI2LTEyLTI2VDA4OjM5OjE5WiJ9LCJjb250ZW50Ijp7InNoYTI1NiI6IjcxNzZlNDM2Yjk3MDU1ZTdlYjhjNWM4MDk3OTdhOTMwMjE5YmE2MjRmOTY5NGEzMzlmYjMyMzA4YmVlZWNiZTIiLCJwYXJ0cyI6MX19XSwiY3VycmVudCI6MSwib3V0Y29tZSI6eyJzdGF0dXMiOiJzdWNjZWVkZWQiLCJ0aW1lIjoiMjAyNi0xMi0yNlQwODozOToxOVoifX0=
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:04Z"
  labels:
    staged-installer/record: installed-3572af6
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
    manager: staged-installer:installed-3572af6
    operation: Update
    time: "2026-12-26T08:39:19Z"
  name: staged-installer.installed-3572af6
  namespace: installed-3572af6-state
type: staged-installer/record
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWTXPbNhC992fsmVYif6a8ZWyn006a8VitM9OODhC4pFHhqwDIWKPhf+8sQFlUAn24J9Oglrv73tuHXYNmCqEEoX1gUmJ1dnF1c87qayjiK28Zp/cV1qyVAQrwpnUcPZR/QzedrJiSMC+gMrxVqAOdr8Es/kEeoFwDs+IJnRdGQwndFApYCl1BCV9eP16AwsAqFhgF7K2n7wswTjQifSlmLqfQF3vTMSvwJaCm7H6y/OAnwrwb13Db+mDUI6aW7rAWWgQqNVuSZMr6yQ9ATbhRloVJQB+gL8Bb5NRI40xrc8juBAwoU8AAzGemLBRgZeuYhBJi2vhhbixR8YpcBQV0CdwE+4BdbNHzZ1QRUWNRf3z49eli9npknbHogiAa1/CNBeJtDWEVEwgdsEEHhPhwNBBKJx5dhxWUwbVYgA/GsQbTv/08S9LVIZIO4rnD1gBMRiwV+uV3ev1Rz32xaXSaU9L5+aEqI6QbiXIjTeughIVsEQpoHGIQuoESnlFKQ2QNZN4aXYvmd0aMZgr3GCjQHy8+W/LNySXXxikWoISALzTEEjskcQldv6FcaZqG+ty1hgzUuWovjgN8GmhGy9WZ0GeRk7FHnVrI6bAFs0Sym8XXT8u/ZtMpv33/MmJ3htwhwZmhNoX+rwIvj7ia9TtzcYdWmhWZ7z6RuQ7d8VK21uVRIg/GkScoFvjzZ7ZAGS2CWfK06AGDQaCykgWMvx35uNwfsnFIbnRgQqNL7oW6++SMis98MzePWI9uhdd56ft5AUJF50l/fTTgd6myciONba0FuMHnYx8O/23RJ9vjtoXy/eSq78nAshZ2eX101AbxztB1gpMtZOf9rVRY44Y7lZ6gvLy8oNbHDH1HSW72rg/O3oIo3pHUb2aRb0CJxhHZR3W9FVMYCWQP8zkih0xjJjfJCQCHPjAXHowUfEWXIiZBZtm7/vngmlAp4ekSddgIHxyjFSC3LjwxKSpGhv0VF8/GLJO7tykiD1j+HkrhSfZsk/4RO4Hfhm1p2K9oteJSoA4pF8mVJE4K2y5LwzgeJaVPv4BymK8jy8zoe7P9jrBsF+g0Bozr1Ub0k4N7nGtl3CDjfvgLLUqxX+p2uzCOIKBtJYIcz24f7z/+cQ8F/PlwRw9JDtu1NJmHYtbDPA6LqPC+rpHTJMEXoxH6eW5Mbj7Qi5/+CwAA//9T233bFQsAAA==
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:03Z"
  labels:
    staged-installer/blob: installed-3572af6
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
    manager: staged-installer:installed-3572af6
    operation: Update
    time: "2026-12-26T08:39:03Z"
  name: staged-installer.installed-3572af6.7176e436b97055e7.0
  namespace: installed-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  token: bWFkZS11cC0x
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/release: installed-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:token: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:installed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:05Z"
  name: token
  namespace: installed-3572af6
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/release: installed-3572af6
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
    manager: staged-installer:installed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:05Z"
  name: server
  namespace: installed-3572af6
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
  creationTimestamp: "2026-12-26T08:39:08Z"
  labels:
    staged-installer/release: installed-3572af6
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
    manager: staged-installer:installed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:08Z"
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
    time: "2026-12-26T08:39:12Z"
  name: server
  namespace: installed-3572af6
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
  creationTimestamp: "2026-12-26T08:39:08Z"
  labels:
    staged-installer/release: installed-3572af6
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
    manager: staged-installer:installed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:08Z"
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
    time: "2026-12-26T08:39:10Z"
  name: migrate
  namespace: installed-3572af6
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
  creationTimestamp: "2026-12-26T08:39:03Z"
  managedFields:
  - apiVersion: coordination.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:acquireTime: {}
        f:leaseDurationSeconds: {}
        f:leaseTransitions: {}
        f:renewTime: {}
    manager: staged-installer:installed-3572af6
    operation: Update
    time: "2026-12-26T08:39:19Z"
  name: staged-installer.installed-3572af6
  namespace: installed-3572af6-state
spec:
  acquireTime: "2026-12-26T08:39:02.771327Z"
  leaseDurationSeconds: 14
  leaseTransitions: 0
  renewTime: "2026-12-26T08:39:19.558335Z"
---
apiVersion: installed-3572af6.compat.test/v1
kind: Lamp
metadata:
  creationTimestamp: "2026-12-26T08:39:18Z"
  labels:
    staged-installer/release: installed-3572af6
  managedFields:
  - apiVersion: installed-3572af6.compat.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:watts: {}
    manager: staged-installer:installed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:18Z"
  name: desk
  namespace: installed-3572af6
watts: 1
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/release: installed-3572af6
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:webhooks:
        k:{"name":"config.installed-3572af6.compat.test"}:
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
    manager: staged-installer:installed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:05Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.installed-3572af6.compat.test"}:
          f:clientConfig:
            f:caBundle: {}
    manager: webhook
    operation: Update
    time: "2026-12-26T08:39:07Z"
  name: installed-3572af6
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: CA-OF-THE-TEST
    service:
      name: server
      namespace: installed-3572af6
      port: 443
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: config.installed-3572af6.compat.test
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: installed-3572af6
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
