apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:34Z"
  labels:
    kubernetes.io/metadata.name: killed-44515de
    staged-installer/release: killed-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:killed-44515de
    operation: Apply
    time: "2026-12-31T11:01:34Z"
  name: killed-44515de
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:34Z"
  labels:
    kubernetes.io/metadata.name: killed-44515de-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: staged-installer:killed-44515de
    operation: Update
    time: "2026-12-31T11:01:34Z"
  name: killed-44515de-state
spec:
  finalizers:
  - kubernetes
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2026-12-31T11:01:34Z"
  labels:
    staged-installer/release: killed-44515de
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
    manager: staged-installer:killed-44515de
    operation: Apply
    time: "2026-12-31T11:01:34Z"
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
    time: "2026-12-31T11:01:35Z"
  name: lamps.killed-44515de.compat.test
spec:
  conversion:
    strategy: None
  group: killed-44515de.compat.test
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
  release: killed-44515de
  revision: "1"
  source: v1.yaml
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:37Z"
  labels:
    staged-installer/summary: killed-44515de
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
    manager: staged-installer:killed-44515de
    operation: Update
    time: "2026-12-31T11:01:37Z"
  name: staged-installer.killed-44515de
  namespace: killed-44515de-state
---
apiVersion: v1
data:
  format: text
  level: info
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:35Z"
  labels:
    staged-installer/release: killed-44515de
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
    manager: staged-installer:killed-44515de
    operation: Apply
    time: "2026-12-31T11:01:35Z"
  name: logging
  namespace: killed-44515de
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:35Z"
  labels:
    staged-installer/release: killed-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:killed-44515de
    operation: Apply
    time: "2026-12-31T11:01:35Z"
  name: only-in-v1
  namespace: killed-44515de
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:39Z"
  labels:
    staged-installer/release: killed-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:killed-44515de
    operation: Apply
    time: "2026-12-31T11:01:39Z"
  name: only-in-v2
  namespace: killed-44515de
---
apiVersion: v1
data:
  colour: green
  greeting: hello
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:35Z"
  labels:
    staged-installer/release: killed-44515de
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
    manager: staged-installer:killed-44515de
    operation: Apply
    time: "2026-12-31T11:01:39Z"
  name: settings
  namespace: killed-44515de
---
apiVersion: v1
data:
  inventory.json.gz: H4sIAAAAAAAA/6yUT4/TMBDF73wMn9vKf2LHyZU9IeDASnBAHCb2OGslsaPYrVih/e4otKRZdSkV7DmR37x5vzdff5DOB0tq8jYG59sPMJINCTBgGsEgqUnn+x7ttigkkxZPH0lN+ti2PrRkQ6xvMWVSk5JLo5tCIEjXGCnI0+afn4+hf9z6sD2wtYIrBRMWQWrJrGX4KgqcbMiIwc5u6jzt8T/GTpizD21aDy20E6AMtUC1csq8JNdOcT+SmsDo8XvGkHwMadfptPORbJaM9inH4ROmuJ8M3qHzwWcfwyoVGMa0e57ZzsRhhLzLc0qruARTEpBRRZXStuC/lnkeZJxNnOC4w7GPjwOG+YFb6Eg4HXBaqyljDXBaWqc4o7K8toUGsnk4q7+LzY2yg28nyDOlC5S6qhrlmHbYUG4Fe+by6qJO3t/DcGsnLKZurS2pVWVVKXQWtC5nF38C7eNSueOCX2re4qkCVTaOg2WMUWB6XYN7NBPeGlOOHc70LC9jowQHpigHJp2+NvE9Tgdvfl+Ev52LSyC4VVI7UUHhoJBwNLHgZwef5hJM2PqUJ5gxv+jDZ+i9hblwX7B5iLE7HrH98fdzKy5u2OK34IV1YKh2EhUXnDx9e/MzAAD//9fdom0UBQAA
  record.json: eyJmb3JtYXQiOjEsIm5hbWUiOiJraWxsZWQtNDQ1MTVkZSIsInJldmlzaW9ucyI6W3sibnVtYmVyIjoxLCJkaWdlc3QiOiIxNGFmNTlhYzhhMTE1MDViMmYwNWYyZTg1OGYwNzE2MjEzYWJjZjQwNjYxYjE2YjBhYWZiYTRhYjczMWJiYzBiIiwiaW5wdXQiOiI3Y2RjMjFmZjA1ZTA3MGE4MTg3YTc4MGM5NmVmMzI5OTdhYjMwY2MyNWVkN2I2ZDFkMzFmYjRlZDk3ZmY0MTkzIiwic291cmNlcyI6WyJ2MS55YW1sIl0sIm9iamVjdHMiOjExLCJvdXRjb21lIjp7InN0YXR1cyI6InN1Y2NlZWRlZCIsInRpbWUiOiIyMDI2LTEyLTMxVDExOjAxOjM3WiJ9LCJjb250ZW50Ijp7InNoYTI1NiI6IjY3NDUxN2E0MWNiM2ZiMzNkYTc3YzZlN2UxMWY1YjVjZjliYjVkOWMzZWYxNGEzNDQ1YjFkNWRhNGRlYmQ2ZmQiLCJwYXJ0cyI6MX19LHsibnVtYmVyIjoyLCJkaWdlc3QiOiI5ZTIyNjhiMWQyOWZjYTQ3MTlkMTRiZDEyYzAzZGYxNjczODU5MTVmYWVjOTI5MTdmZDE4NGQzOWIxMDRlMmM2IiwiaW5wdXQiOiI5OTYwY2VlNzk2MDRiMzQzOWRiNjFmOTMxZGE0OTIzNDIwNmNjOGU1MTllZjk0MjcxZGQ5ZWNjZDhhYzU0MGVjIiwic291cmNlcyI6WyJ2Mi55YW1sIl0sIm9iamVjdHMiOjExLCJvdXRjb21lIjp7InN0YXR1cyI6InJ1bm5pbmciLCJ0aW1lIjoiMjAyNi0xMi0zMVQxMTowMTozOFoifSwiY29udGVudCI6eyJzaGEyNTYiOiIzMDdjZGFlZDg3ZTA2NGU1MzM0NDAyOGU0NmJkOGYzN2U4NmRlZmZjMTRhYjg0M2Y1NzZlZGZlNjQ3M2E4NmU5IiwicGFydHMiOjF9fV0sImN1cnJlbnQiOjEsIm91dGNvbWUiOnsic3RhdHVzIjoicnVubmluZyIsInRpbWUiOiIyMDI2LTEyLTMxVDExOjAxOjM4WiJ9fQ==
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:34Z"
  labels:
    staged-installer/record: killed-44515de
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
    manager: staged-installer:killed-44515de
    operation: Update
    time: "2026-12-31T11:01:39Z"
  name: staged-installer.killed-44515de
  namespace: killed-44515de-state
type: staged-installer/record
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWT3PbthO9/z7GnmklkmUnP94yttNpJ814rNaZaUcHCFzRqPCvAMhEo+F37yxAWpQLSXZPokACu/ve24fdgWYKoYSNkBKri/n8anpVIRRx3VvG6WWFa9bIAAV40ziOHso/oZ1NtkxJWBZQGd4o1IHWd2BWfyEPUO6AWfGIzgujoYR2CgVshK6ghK/PhxegMLCKBUYb8sl0XQHGiVrEY1LYcgpdcTQWswJ/BNQU2k82H/1EmHfjBG4aH4x6wFTPLa6FFoHyzOYjmbJ+cgjRhBtlWZgE9AG6ArxFTiXUzjT2X4AefN2DS1/3eHxhykIBVjaOSSghBoyncmOJgWfAKiigTZgmtHvIYnGeP6GKQBqL+tP9z4+Xi+cl64xFFwSxt4PvLBBdOwjbGEDogDU6IKz7pZ5HWvHoWqygDK7BAnwwjtWY/nbLLD1Xp+g5juQBST0qGYFU6DcvNPpCwF0xlDjLqWc2O5VfBHPQJDfSNA5KqB0iCYR+g9A1lPCEUhriqefxxui1qH9lRGYmbY+BNvozqWcT/vDqhNfGKRaghIA/qGcltkiiEnr9hlylqWsq8tAJXqKcS/XyPLavg8toub0Q+qKd/ZcsXg9YMBska1l9+7z5YzGd8pv32xGpC+QOCcgMo2nr2zGan7Ev6w864RatNFuy2GPCci26sx0xeJRHiTwYR/2vWOBPX9gKZbQDZsm8Yr/3ZoDKShYwfjuyanl8yxCGGx2Y0OiSU6FuPzuj4jMfGuUB1yPjf26QrlsWIFR0mfTro9O+S5mVgyL2uRbgejePdTj8u0GfLI7bBsr3k6uuI7PK2tX8+mx79ZpdoGsFpxsy2+Bv4sEa19+Z9ATlfH5JdY/pecFHrt+uT/bbivg9ENMvZpXPXonaEdOn5by/6sJIGkc4z1HYhxlzOESm6h36wFy4N1LwLV19mKSY5e36/yfHgEoJT1elw1r44Bhd8blx4JFJUTHy5m+4ejJmk4y8STvyaGUunLQ3qZ0NsR+wFfi9n4PS5DSloYlLgTqkQKRSUjYJaz8G9V141l36ESD11KkxZXTS4rgFbJoVOo0B49Q0qHxyfDZzjYwjYRz4fqL5J5ZJRe4nwFHlNIdEYOPazcPdp9/uoIDf72/pIUlgP2emshSzHpaxO0SFd+s1cmod+Go0QrfM9cWHj/Tif/8EAAD//+QV1YbjCgAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:38Z"
  labels:
    staged-installer/blob: killed-44515de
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
    manager: staged-installer:killed-44515de
    operation: Update
    time: "2026-12-31T11:01:38Z"
  name: staged-installer.killed-44515de.307cdaed87e064e5.0
  namespace: killed-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5RWTXPbNhC992fsmVaiWHZS3jK202knzXis1plpRwcIXNGo8FUAZKzR8L93FiAtyoU+fBIFEtjd994+7BY0UwglrIWUWF3MZlfTqwqhiOveMk4vK1yxRgYowJvGcfRQ/g3tdLJhSsKigMrwRqEOtL4Fs/wHeYByC8yKR3ReGA0ltFMoYC10BSV8ezm8AIWBVSww2pBPpusKME7UIh0Tw5ZT6IqDsZgV+BxQU2g/WX/yE2HejRO4aXww6gFTPbe4EloEyjObj2TK+sk+RBNulGVhEtAH6ArwFjmVUDvT2P8Buvd1Dy593ePxlSkLBVjZOCahhBgwnsqNJQZeAKuggDZhmtDuIYvFef6EKgJpLOrP978+Xs5flqwzFl0QxN4WfrBAdG0hbGIAoQPW6ICw7pd6HmnFo2uxgjK4BgvwwThWY/rbLbL0XB2j5zCSeyT1qGQEUqFfv9LoKwF3xVDiNKeeDx+O5RfBHDTJjTSNgxKWsqHGqB1iELqGEp5QSkM09TTeGL0S9e+MuMxk7THQRn8i82y+H8/Od2WcYgFKCPhMLSuxRdKU0Ks35CpNXVOR+0bwGuRcqpenoT0PLqPl5kLoi8jG2I7OyuJ8wIJZIznL8vuX9V/z6ZTfvH8ekTpH7pCAzDCatr49u9kJ97J+rxFu0UqzIYc9JCzXojvZEINFeZTIg3HU/ooF/vSVLVFGN2CWvCu2e+8FqKxkAeO3I6eWh7cMYbjRgQmNLhkV6vaLMyo+86FRHnA18v2XBum6RQFCRZNJvz4a7buUWTkoYpdrAa4381iHw38b9MnhuG2gfD+56jryqqxbza5Ptlev2Tm6VnDygWyDv4kHa1x/ZdITlLPZJdU9pucVH7l+uz7ab0vid09Mv5llPnslakdMH5fz7qYLI2kc4DxHYR9mzOEQmap36ANz4d5IwTd082GSYpa365+PTgGVEp5uSoe18MExuuFz08Ajk6Ji5M3fcflkzDoZeZN25NHK3Ddpb1I7G2I/YCvwRz8G9YMTzUxcCtQhBSKVkrJJWLspqO/Ck+7STwCpp45NKaOT5octYN0s0WkMGIemQeWTw6OZa2ScCOO89wuNP7FMKnI3AI4qpzEkAhvXbh7uPv9xBwX8eX9LD0kCuzEzlaWY9bCI3SEqvFutkFPrwDejEbpFri8+fqIXP/0XAAD///y1H5fiCgAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:34Z"
  labels:
    staged-installer/blob: killed-44515de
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
    manager: staged-installer:killed-44515de
    operation: Update
    time: "2026-12-31T11:01:34Z"
  name: staged-installer.killed-44515de.674517a41cb3fb33.0
  namespace: killed-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  token: bWFkZS11cC0x
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:35Z"
  labels:
    staged-installer/release: killed-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:token: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:killed-44515de
    operation: Apply
    time: "2026-12-31T11:01:35Z"
  name: token
  namespace: killed-44515de
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  creationTimestamp: "2026-12-31T11:01:35Z"
  labels:
    staged-installer/release: killed-44515de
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
    manager: staged-installer:killed-44515de
    operation: Apply
    time: "2026-12-31T11:01:35Z"
  name: server
  namespace: killed-44515de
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
  creationTimestamp: "2026-12-31T11:01:35Z"
  labels:
    staged-installer/release: killed-44515de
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
    manager: staged-installer:killed-44515de
    operation: Apply
    time: "2026-12-31T11:01:35Z"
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
    time: "2026-12-31T11:01:35Z"
  name: server
  namespace: killed-44515de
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
  creationTimestamp: "2026-12-31T11:01:35Z"
  labels:
    staged-installer/release: killed-44515de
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
    manager: staged-installer:killed-44515de
    operation: Apply
    time: "2026-12-31T11:01:35Z"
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
    time: "2026-12-31T11:01:36Z"
  name: migrate
  namespace: killed-44515de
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
  creationTimestamp: "2026-12-31T11:01:34Z"
  managedFields:
  - apiVersion: coordination.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:acquireTime: {}
        f:holderIdentity: {}
        f:leaseDurationSeconds: {}
        f:leaseTransitions: {}
        f:renewTime: {}
    manager: staged-installer:killed-44515de
    operation: Update
    time: "2026-12-31T11:01:38Z"
  name: staged-installer.killed-44515de
  namespace: killed-44515de-state
spec:
  acquireTime: "2026-12-31T11:01:38.814629Z"
  holderIdentity: host/pid-28590/7U547E
  leaseDurationSeconds: 14
  leaseTransitions: 1
  renewTime: "2026-12-31T11:01:38.926214Z"
---
apiVersion: killed-44515de.compat.test/v1
kind: Lamp
metadata:
  creationTimestamp: "2026-12-31T11:01:37Z"
  labels:
    staged-installer/release: killed-44515de
  managedFields:
  - apiVersion: killed-44515de.compat.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:watts: {}
    manager: staged-installer:killed-44515de
    operation: Apply
    time: "2026-12-31T11:01:37Z"
  name: desk
  namespace: killed-44515de
watts: 1
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  creationTimestamp: "2026-12-31T11:01:35Z"
  labels:
    staged-installer/release: killed-44515de
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:webhooks:
        k:{"name":"config.killed-44515de.compat.test"}:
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
    manager: staged-installer:killed-44515de
    operation: Apply
    time: "2026-12-31T11:01:35Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.killed-44515de.compat.test"}:
          f:clientConfig:
            f:caBundle: {}
    manager: webhook
    operation: Update
    time: "2026-12-31T11:01:35Z"
  name: killed-44515de
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: CA-OF-THE-TEST
    service:
      name: server
      namespace: killed-44515de
      port: 443
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: config.killed-44515de.compat.test
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: killed-44515de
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
