apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:37Z"
  labels:
    kubernetes.io/metadata.name: upgraded-44515de
    staged-installer/release: upgraded-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:upgraded-44515de
    operation: Apply
    time: "2026-12-31T11:01:37Z"
  name: upgraded-44515de
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:37Z"
  labels:
    kubernetes.io/metadata.name: upgraded-44515de-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: staged-installer:upgraded-44515de
    operation: Update
    time: "2026-12-31T11:01:37Z"
  name: upgraded-44515de-state
spec:
  finalizers:
  - kubernetes
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2026-12-31T11:01:37Z"
  labels:
    staged-installer/release: upgraded-44515de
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
    manager: staged-installer:upgraded-44515de
    operation: Apply
    time: "2026-12-31T11:01:37Z"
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
    time: "2026-12-31T11:01:37Z"
  name: lamps.upgraded-44515de.compat.test
spec:
  conversion:
    strategy: None
  group: upgraded-44515de.compat.test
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
  release: upgraded-44515de
  revision: "2"
  source: v2.yaml
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:40Z"
  labels:
    staged-installer/summary: upgraded-44515de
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
    manager: staged-installer:upgraded-44515de
    operation: Update
    time: "2026-12-31T11:01:43Z"
  name: staged-installer.upgraded-44515de
  namespace: upgraded-44515de-state
---
apiVersion: v1
data:
  format: text
  level: edited
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:37Z"
  labels:
    staged-installer/release: upgraded-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:format: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:upgraded-44515de
    operation: Apply
    time: "2026-12-31T11:01:37Z"
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:level: {}
    manager: kubectl-edit
    operation: Update
    time: "2026-12-31T11:01:40Z"
  name: logging
  namespace: upgraded-44515de
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:41Z"
  labels:
    staged-installer/release: upgraded-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:upgraded-44515de
    operation: Apply
    time: "2026-12-31T11:01:41Z"
  name: only-in-v2
  namespace: upgraded-44515de
---
apiVersion: v1
data:
  colour: green
  greeting: overridden
  retries: "3"
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:37Z"
  labels:
    staged-installer/release: upgraded-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:colour: {}
        f:greeting: {}
        f:retries: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:upgraded-44515de
    operation: Apply
    time: "2026-12-31T11:01:41Z"
  name: settings
  namespace: upgraded-44515de
---
apiVersion: v1
data:
  inventory.json.gz: H4sIAAAAAAAA/6SUP2/bMBDF934MzrZB8Y9EeW2mou3QAu1QdDiSR4awRQokHTQo8t0L1Y4sOwFiILOEe7z3fu9+/SW7EC3Zko8puuC/wEhWJMKAZQSDZEsOo89g0a6FkI20ePpMtmSfvA/RkxWxwWOpZEs0Iu1Uo9oWkAkl18xQp5uuIU+rdyiluH9ch7h+YEuxTvKeKyNUb9E5NO/TKFhriL4sFSzjAsFK2lKuqBT/FXxOh5FsCYwB/1SMJaRYNjtVNiGR1WznodQ0fMOSDtngHboQQw0pLuyDYSyba3s3Jg0j1E2dDF042zImBVe2oeB6y9XVU8bp3ack73Dcp8cB4zTgtigL5gfMSz1GHbjGaiH7XjF1DPB5dQ3V3J8FPyV9s9IQfIY6UTRD46RQbdcCUts70JerveHPaeXPMNzOrcWyW+qjVFLy3mDHuaHtBUdf5yYcrXy9EPMqlEqn28aZVoDuKFsi+R1NxtsjqWmHEy3zbBDAlZECOZXUGX45Oz8E89zNt6v7Mm8KjprGIFgB1l3zZYdQJs4z+lBqhonkF8j/gH2wMJXoJ+r7lHbHk3I4/n4G/5WLcjawEX1PNes6ISx1HXn6/eFfAAAA//+qVcw5pAQAAA==
  record.json: eyJmb3JtYXQiOjEsIm5hbWUiOiJ1cGdyYWRlZC00NDUxNWRlIiwicmV2aXNpb25zIjpbeyJudW1iZXIiOjEsImRpZ2VzdCI6ImM3MmVhODMzZTBjMjUxZjczZGEwOGEyYzBlNGFkOTQzYjg1YzdjODVlYzNhMGUyNjYxZjVkMjE0NjAwYzZhZmQiLCJpbnB1dCI6IjE5NTM1YjBlOWMzYTA4ZTkwY2E3ZWRmMDFkN2I1ODUyNDRjYjI1MDRmMzQ1OGRjYTQ2Yzg3Y2RmNzFjN2UyNTkiLCJzb3VyY2VzIjpbInYxLnlhbWwiXSwib2JqZWN0cyI6MTEsIm91dGNvbWUiOnsic3RhdHVzIjoic3VjY2VlZGVkIiwidGltZSI6IjIwMjYtMTItMzFUMTE6MDE6MzlaIn0sImNvbnRlbnQiOnsic2hhMjU2IjoiYWI5NzU4OTcwZTQ1Njg1NmEwOWNhYTZlYzZmMTAwNDY3Yzg0ODVjYTQ0MzE4ZjY1NGRhMDc4Mjc1Y2FjNThkOSIsInBhcnRzIjoxfX0seyJudW1iZXIiOjIsImRpZ2VzdCI6ImFiYjQyNDZhNzI5NTUwMDRhYWQ1OWM3MzIxMTIxOWMwODY5YThhYTBjOWViODVhYzJhMGQ4ZjJjZTg2ZTk0OTQiLCJydWxlcyI6IjI1ZWYzMjM5NmZjMGRjZjdiOWIxZDBlNmNmMTAyMWExNmZlNzk4OWY3NDRjYzZiMWIzNmMyNzZkOGNiMTQ4YzAiLCJpbnB1dCI6ImU5ZjM1YjcxMDA2Yzc3ZjkyNmIxNWRjODU0ZjU5NDI2NjhmMTY2ZWM1ZDhmMDg4M2FlODg5OWQzYzRkNDM5N2MiLCJzb3VyY2VzIjpbInYyLnlhbWwiXSwib2JqZWN0cyI6MTEsIm91dGNvbWUiOnsic3RhdHVzIjoic3VjY2VlZGVkIiwidGltZSI6IjIwMjYtMTItMzFUMTE6MDE6NDJaIn0sImNvbnRlbnQiOnsic2hhMjU2IjoiYjc0MjM4YmRjMTYwNDM0MTg0ZWNmNWIzYTQwYTQ3Yzc0MTkyMTJkZWE0MjAwOTc2ZTA3MGU3NjkwZDA4MzM1YiIsInBhcnRzIjoxfX1dLCJjdXJyZW50IjoyLCJvdXRjb21lIjp7InN0YXR1cyI6InN1Y2NlZWRlZCIsInRpbWUiOiIyMDI2LTEyLTMxVDExOjAxOjQzWiJ9fQ==
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:37Z"
  labels:
    staged-installer/record: upgraded-44515de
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
    manager: staged-installer:upgraded-44515de
    operation: Update
    time: "2026-12-31T11:01:43Z"
  name: staged-installer.upgraded-44515de
  namespace: upgraded-44515de-state
type: staged-installer/record
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWTXPbNhC992fsmVaiWHZS3jK202knzXis1plpRwcIXNGo8FUAZKzR8L93FiAtyoE+0pMokMDuvvf2YbegmUIoobG1YxVWF7PZ1fSqQijiG28Zp9cVrlgjAxTgTeM4eij/hnY62TAlYVFAZXijUAda34JZ/oM8QLkFZsUjOi+MhhLaKRSwFrqCEr68HF6AwsAqFhhtOJRO1xVgnKhFOigGLqfQFQejMSvwOaCm4H6y/uAnwrwZp3DT+GDUA6aKbnEltAiUaTYjyZT1k9cwTbhRloVJQB+gK8Bb5FRG7UxjM7Dufd9DTN/3qHxmykIBVjaOSSghBo3ncmOJhxfYKiigTcgmzHvgYoGeP6GKcBqL+uP9r4+X85cl64xFFwRxuIVvLBBpWwibGEDogDU6ILz7pZ5NWvHoWqygDK7BAnwwjtWY/naLLEVXxyg6huYeVT0uGaFU6NevtPqdlLtiKHOaU9G7d8dyjIAO6uRGmsZBCUvZUIvUDjEIXUMJTyilIap6Km+MXon6d0Z8ZvL2GGijP5l7NuP3Z2e8Mk6xACUEfKb2ldgiKUvo1Q9kK01dU5n7pvA90LlkL0/Dex5kRsvNhdAXkZGxOZ2Zx/mgBbNG8pnl10/rv+bTKb95+zyido7cIYGZ4TVt/T/5zU64mfV7LXGLVpoNee4hgbkW3clMdpblUSIPxpEZKBb402e2RBm9gVnystj8vTOgspIFjN+O3Fse3jI4Izc6MKHRJdtC3X5yRsVnPrTMA65Gd8FLq3TdogChouWkXx+N903KrBx0scu1ANfbe6zD4b8N+uR33DZQvp1cdR05V9a7Ztcn26xX7hxdKzg5QrbVf5AJa1x/kdITlLPZJVU+JugVI7m+uz7ad0tieE9Qv5llPn8lakdcnxL1TkphJI8DvOdo7AONeRxiU/0OfWAu3Bsp+IbuQkxyzHJ3/fPR2aBSwtPd6bAWPjhG935uRnhkUlSMnPorLp+MWSdbb9KOPF7Z+yftTppnQ/QHbAV+6wekfqSiaYpLgTqkUKRV0jfJazcf9b14ipIufQBl31vH55fRafPDZrBulug0BowD1aD3ybHBzTUyToxxHvyFRqNYLJW6GxBH9dOAEgGOazcPdx//uIMC/ry/pYckhd0YmmxDMethEftEVHi3WiGnJoIvRiN0i1yHvP9AL376LwAA//+74LG0BAsAAA==
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:37Z"
  labels:
    staged-installer/blob: upgraded-44515de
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
    manager: staged-installer:upgraded-44515de
    operation: Update
    time: "2026-12-31T11:01:37Z"
  name: staged-installer.upgraded-44515de.ab9758970e456856.0
  namespace: upgraded-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWwW7jNhC99yuCOSt27DjJVrdtki1abBdB0maBLnygqbHMmiJZklLWMPTvxZBSLCey7O4pCi1xZt5782a2oFiBkEJpcssyzM5ns6vJVYaQhF+cYZx+znDJSukhAadLy9FB+g2q6WjDCgnzBDLNywKVp/Mt6MU/yD2kW2BGPKN1QitIoZpAAmuhMkjhy+vlCRToWcY8ow8OpVPXCWgrchEuioHTCdTJwWjMCPzuUVFwN1p/cCOhx90UbkvndfGIsaI7XAolPGXam5FkhXGjtzCNuC4M8yOPzkOdgDPIqYzc6tL0wLr3fgMxvd+g8pkVBhIwsrRMQgohaLiXa0M8vMKWQQJVRDZi3gAXCnR8hUWAUxtUHx9+e758ej0yVhu0XhCHW3hhnkjbgt+EAEJ5zNEC4d0cNWzSiUNbYQaptyUm4Ly2LMf4bz3vpehqiKIhNPeoanDpEUqGbv1Gq++kXCdtmdM+FU2nQzkGQFt1ci11aSGF3CKSUOivFyqHFHSF1oosC+cWvQ0IwyXR19B7q9VS5H8w4rinFoee7nJH6+lW0YRFF1viJjl7WQm+OuMrpnJ0Z22vTG8orVJG2o1Qioj8tqtglzQxOdzELR5LbQvmIQWP38kcJFZIuhVqqU+vW+o8Jwz3Lec9jX3kXU67ZYlcaRvrGlOO4ybB4xWdxpBWcnMu1HlFUbv+eGKyNycrzes1ktUtvn5a//00mfDbi00H0SfkFgnxHhnFT38kv9kRQzVuryvv0Ei9Ids/pGdboT2ayc41LRopOHOQTslrJHKvLcm1YJ6vPrMFyqBeZshbgxk1ToWFkcxjeLczTeThT1qn5lp5JhTaaKOoqk9WF+GZt+36iMvObHpt07qeJyCKYIFQCGu1DYNg7JEV45he2ipllzA12usU3YLFf0t00YS5KSG9GF3VNdnpnqG+6fPJxaFGn10fFVkj9ie0leA06nvN6H+SZ7Rtxj89QTqbXRI+XRrf8NbXz9eDZrwgHexp8He96M+/ELklRRzrg536fEdEB9RxkOwmWpftNgECwaLzzPoHLQXf0BjHqNzekXn98+BakxXC0di3mAvnLaOVpW+9eWZSZIwGyldcrLRex+lTxi/6QesdnfHr2B6sjf6IlcCXZreL2+CEFkEuBSofQ5GiqQtIY7vVrmnbY7zU8QVImzYcXr06tz0d9o11uUCr0GPYBVvRj4Z2zmZiUulG/EpbXSiWSt3ttp36abcKAIez28f7j3/eQwJ/PdzRQ5TCboOODlMw42AemkVkeL9cIqdOgi9aIdTzvja5+dAde0shZTP1Xhq2xhfjLhVjzn4pVSYR5sG1+Ap5Q+nQsv5u7zGSiez0yR7CHG3BgXVmckXbFyrRbp31vP7pvwAAAP//aQc/Y7UMAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:41Z"
  labels:
    staged-installer/blob: upgraded-44515de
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
    manager: staged-installer:upgraded-44515de
    operation: Update
    time: "2026-12-31T11:01:41Z"
  name: staged-installer.upgraded-44515de.b74238bdc1604341.0
  namespace: upgraded-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  token: bWFkZS11cC0y
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:37Z"
  labels:
    staged-installer/release: upgraded-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:token: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:upgraded-44515de
    operation: Apply
    time: "2026-12-31T11:01:41Z"
  name: token
  namespace: upgraded-44515de
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  creationTimestamp: "2026-12-31T11:01:37Z"
  labels:
    staged-installer/release: upgraded-44515de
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
    manager: staged-installer:upgraded-44515de
    operation: Apply
    time: "2026-12-31T11:01:37Z"
  name: server
  namespace: upgraded-44515de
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
  creationTimestamp: "2026-12-31T11:01:38Z"
  labels:
    staged-installer/release: upgraded-44515de
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:spec:
        f:replicas: {}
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
    manager: staged-installer:upgraded-44515de
    operation: Apply
    time: "2026-12-31T11:01:41Z"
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
    time: "2026-12-31T11:01:41Z"
  name: server
  namespace: upgraded-44515de
spec:
  progressDeadlineSeconds: 600
  replicas: 2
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
        image: mirror.test/team/server:2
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
  creationTimestamp: "2026-12-31T11:01:41Z"
  labels:
    staged-installer/release: upgraded-44515de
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
    manager: staged-installer:upgraded-44515de
    operation: Apply
    time: "2026-12-31T11:01:41Z"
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
    time: "2026-12-31T11:01:42Z"
  name: migrate
  namespace: upgraded-44515de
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
      - image: mirror.test/team/migrate:2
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
  creationTimestamp: "2026-12-31T11:01:37Z"
  managedFields:
  - apiVersion: coordination.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:acquireTime: {}
        f:leaseDurationSeconds: {}
        f:leaseTransitions: {}
        f:renewTime: {}
    manager: staged-installer:upgraded-44515de
    operation: Update
    time: "2026-12-31T11:01:42Z"
  name: staged-installer.upgraded-44515de
  namespace: upgraded-44515de-state
spec:
  acquireTime: "2026-12-31T11:01:41.276464Z"
  leaseDurationSeconds: 14
  leaseTransitions: 1
  renewTime: "2026-12-31T11:01:42.432697Z"
---
apiVersion: upgraded-44515de.compat.test/v1
kind: Lamp
metadata:
  creationTimestamp: "2026-12-31T11:01:39Z"
  labels:
    staged-installer/release: upgraded-44515de
  managedFields:
  - apiVersion: upgraded-44515de.compat.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:watts: {}
    manager: staged-installer:upgraded-44515de
    operation: Apply
    time: "2026-12-31T11:01:42Z"
  name: desk
  namespace: upgraded-44515de
watts: 2
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  creationTimestamp: "2026-12-31T11:01:37Z"
  labels:
    staged-installer/release: upgraded-44515de
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:webhooks:
        k:{"name":"config.upgraded-44515de.compat.test"}:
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
    manager: staged-installer:upgraded-44515de
    operation: Apply
    time: "2026-12-31T11:01:37Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.upgraded-44515de.compat.test"}:
          f:clientConfig:
            f:caBundle: {}
    manager: webhook
    operation: Update
    time: "2026-12-31T11:01:38Z"
  name: upgraded-44515de
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: CA-OF-THE-TEST
    service:
      name: server
      namespace: upgraded-44515de
      port: 443
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: config.upgraded-44515de.compat.test
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: upgraded-44515de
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
