apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    kubernetes.io/metadata.name: upgraded-3572af6
    staged-installer/release: upgraded-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:upgraded-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
  name: upgraded-3572af6
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T08:39:03Z"
  labels:
    kubernetes.io/metadata.name: upgraded-3572af6-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: staged-installer:upgraded-3572af6
    operation: Update
    time: "2026-12-26T08:39:03Z"
  name: upgraded-3572af6-state
spec:
  finalizers:
  - kubernetes
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: upgraded-3572af6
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
    manager: staged-installer:upgraded-3572af6
    operation: Apply
    time: "2026-12-26T08:39:07Z"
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
    time: "2026-12-26T08:39:08Z"
  name: lamps.upgraded-3572af6.compat.test
spec:
  conversion:
    strategy: None
  group: upgraded-3572af6.compat.test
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
  level: edited
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: upgraded-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:format: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:upgraded-3572af6
    operation: Apply
    time: "2026-12-26T08:39:07Z"
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:level: {}
    manager: kubectl-edit
    operation: Update
    time: "2026-12-26T08:39:21Z"
  name: logging
  namespace: upgraded-3572af6
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:30Z"
  labels:
    staged-installer/release: upgraded-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:upgraded-3572af6
    operation: Apply
    time: "2026-12-26T08:39:30Z"
  name: only-in-v2
  namespace: upgraded-3572af6
---
apiVersion: v1
data:
  colour: green
  greeting: overridden
  retries: "3"
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: upgraded-3572af6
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
    manager: staged-installer:upgraded-3572af6
    operation: Apply
    time: "2026-12-26T08:39:31Z"
  name: settings
  namespace: upgraded-3572af6
---
apiVersion: v1
data:
  inventory.json.gz: H4sIAAAAAAAA/6SUwY7bIBCG730MzklksA041+6panvoSu2h6mFgBhYlBgtI1FW17165ibLOdqVG3bMtvuH/v+H7L7YLEdmWvU/RBf8JJrZiEUYqE1hiW3aYfAYkXLe9EuDk+TPbsn3yPkTPVgyDp1LZlllnukYORvMGEQ2shW2c4Yqzp9UbSCnuH9chro9iCeOul8YKB6pVZMC9jVGo1hB9WRL0YDSitq4jhVzRH4LP6TCxLYMp0M9KsYQUy2anyyYktrrEeSg1jV+opEO2dEcuxFBDiov4YJzK5mW8G5vGCeqmzoEukh2EaglBDa1StjPqxSjTPPe5yTua9ulxpDgfcFuVhfKR8pIHA5e9Ea3WvDMdtlc8A9U+PAM/JHMzaQw+Q6UlygwWXctF46REtPIK9Y98zlf+COPt3iKV3ZJP2hI1QovGKOIES48+XzbhFOXrC3HxX/doiTql2kH3JE8tnWe8J5vp9kpq2tFsy+Xspu2pGUi6wTndiSvd7ykfg51T/d++HaDQve2pAa7AnUK4qI5jKLPnmXwoNcNs8l/Kf4V9QJiX6BuZh5R2pyflcPr9WfxXXpRFgK0Da7lRShpwxJ5+vPsdAAD//1HnXimkBAAA
  record.json: eyJmb3JtYXQiOjEsIm5hbWUiOiJ1cGdyYWRlZC0zNTcyYWY2IiwicmV2aXNpb25zIjpbeyJudW1iZXIiOjEsImRpZ2VzdCI6Ijk5N2Y4ZWM4Zjk3NmE0OTY5ZjIwYzVhZjZjOWY5ZDg5MzUyNGRkNzExM2Y4M2Y3M2Y1YzBlZWNlYzY1MGViNDYiLCJzb3VyY2VzIjpbInYxLnlhbWwiXSwib2JqZWN0cyI6MTEsIm91dGNvbWUiOnsic3RhdHVzIjoic3VjY2VlZGVkIiwidGltZSI6IjIwMjYtMTItMjZUMDg6Mzk6MTlaIn0sImNvbnRlbnQiOnsic2hhMjU2IjoiMDQ4NTg3ZGI3ZGM5OWFkZjQ2OTNhMTZlNTk5MTA2ZDRiZTU5YzFjZjk3Njk2MTMyN2Q3NDkwZTJkZTMwYTA5MSIsInBhcnRzIjoxfX0seyJudW1iZXIiOjIsImRpZ2VzdCI6IjdhZDI2YjcwY2FmMTgzMWM3MTljMmFiZDhlZjAxODg3OWM5YzNmOTc2OWZlYTg4MzkwM2IxYWJkMzY0MmY3ZjIiLCJydWxlcyI6IjQzMWYyNWFkNjI3MmNlNjVmMDI3YTc2NWY4YjI3Mjg3YTY1YmY1MWJkZDFjNjhlZjA4ZmZlOTljYWY5ZjJmMWUiLCJzb3VyY2VzIjpbInYyLnlhbWwiXSwib2JqZWN0cyI6MTEsIm91dGNvbWUiOnsic3RhdHVzIjoic3VjY2VlZGVkIiwidGltZSI6IjIwMjYtMTItMjZUMDg6Mzk6NDJaIn0sImNvbnRlbnQiOnsic2hhMjU2IjoiNTQ0ZDdhYjUzNDQzZWJiYmU0YWYzNDM0ZmEwZjI0MTczMDJmMTA4MDk2NGUzYTQ1NjRjNTk2MGM3NTBmN2NmZCIsInBhcnRzIjoxfX1dLCJjdXJyZW50IjoyLCJvdXRjb21lIjp7InN0YXR1cyI6InN1Y2NlZWRlZCIsInRpbWUiOiIyMDI2LTEyLTI2VDA4OjM5OjQzWiJ9fQ==
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/record: upgraded-3572af6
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
    manager: staged-installer:upgraded-3572af6
    operation: Update
    time: "2026-12-26T08:39:44Z"
  name: staged-installer.upgraded-3572af6
  namespace: upgraded-3572af6-state
type: staged-installer/record
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWTXPbNhC992fsmVYif6a8ZWyn006a8VitM9OODhC4pFHhqwDIWKPhf+8sQFmUA32kJ1Eggd197+3DrkEzhVBCaxvHKqzOLq5uzll9DUV84y3j9LrCmrUyQAHetI6jh/Jv6KaTFVMS5gVUhrcKdaD1NZjFP8gDlGtgVjyh88JoKKGbQgFLoSso4cvr4QUoDKxigdGGfen0fQHGiUakg2Lgcgp9sTcaswJfAmoK7ifLD34izLtxCretD0Y9YqroDmuhRaBMsxlJpqyfvIVpwo2yLEwC+gB9Ad4ipzIaZ1qbgXXn+wFi+n5A5TNTFgqwsnVMQgkxaDyXG0s8vMJWQQFdQjZhPgAXC/T8GVWE01jUHx9+fbqYvS5ZZyy6IIjDNXxjgUhbQ1jFAEIHbNAB4T0sDWzSikfXYQVlcC0W4INxrMH0t59nKbo6RNEhNHeoGnDJCKVCv3yj1e+k3BebMqc5FZ2fH8oxArpRJzfStA5KWMgWoYDGIQahGyjhGaU0RNVA5a3RtWh+Z8RnJm+PgTb6o7lnM745OePaOMUClBDwhdpXYoekLKHrH8hWmqahMndN4Xugc8leHIf3NMiMlqszoc8iI2NzOjGP00ELZonkM4uvn5Z/zaZTfvv+ZUTtDLlDAjPDa9r6f/K7POJm1u+0xB1aaVbkufsE5jp0RzPZWpZHiTwYR2agWODPn9kCZfQGZsnLYvMPzoDKShYwfjtyb7l/y8YZudGBCY0u2Rbq7pMzKj7zTcs8Yj26C15bpe/nBQgVLSf9+mi871Jm5UYX21wLcIO9xzoc/tuiT37HbQvl+8lV35NzZb3r8vpomw3KnaHrBCdHyLb6DzJhjRsuUnqC8vLygiofE/SGkVzfXR/suwUxvCOo38win78SjSOuj4l6K6Uwksce3nM0DoHGPG5iU/0OfWAuPBgp+IruQkxyzHJ3/fPB2aBSwtPd6bARPjhG935uRnhiUlSMnPorLp6NWSZbb9OOPF7Z+yftTppnm+iP2An8NgxIw0hF0xSXAnVIoUirpG+S13Y+GnrxGCV9+gDKobcOzy+j02b7zWDZLtBpDBgHqo3eJ4cGN9fKODHGefAXGo1isVTqdkAc1U8DSgQ4rt0+3n/84x4K+PPhjh6SFLZjaLINxayHeewTUeF9XSOnJoIvRiP081yH3HygFz/9FwAA//9ApmlnBAsAAA==
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/blob: upgraded-3572af6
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
    manager: staged-installer:upgraded-3572af6
    operation: Update
    time: "2026-12-26T08:39:05Z"
  name: staged-installer.upgraded-3572af6.048587db7dc99adf.0
  namespace: upgraded-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/6xWTW/jNhC992fMWbET52ur2zbJFi22iyBps0AXPtDUSGFNkSxJKWsY+u/FkFQsJ/IHij1FoSXOx3vz5q1BsRohh8ZUlhVYnJxfXs9YeQVZ+MUZxunnAkvWSA8ZON1Yjg7yb9DOJitWS5hnUGje1Kg8na9BL/5B7iFfAzPiCa0TWkEO7RlksBSqgBy+vF6eQY2eFcwz+mBXOl2XgbaiEuGiGDg/gy7bGY0Zgd89KgruJssPbiL0dJjCTeO8rh8wVnSLpVDCU6ajGUlWGzd526YJ17VhfuLReegycAY5lVFZ3ZiRtm69n1pM76eufGa1gQyMbCyTkEMIGu7l2hAOr20rIIM2djb2PDUuFOj4M9ahndqg+nj/29P54+uRsdqg9YIwXMML8wTaGvwqBBDKY4UWqN/pKKFJJw5tiwXk3jaYgfPasgrjv918FKLLfRDt6+YWVKkvI0Qp0C3fcPUdlbusL3M2xqLZbF+OoaE9O7mWurGQQ2URiSj01wtVQQ66RWtFUYRzi96GDsM5wZfgvdGqFNUfjDAeqcWhp7vcwXpGq7imsI2MsBqhFAH1bZPhJilCav+Q9vWW2tbMQw4ev9PwS2yReClUqY+vS+qqoh5tS8p7mMbKOp8NyxKV0jbWNaUcpynBwxUdh4BWcnUi1ElLUYf6d2Sy10czyeslkpQtvn5a/v14dsZvTleDjj4it0gdH6FJ/PT/5HdxQDCN25q6WzRSr0jWd/HVtmgPZrJRRYtGCs4c5DPSEonca0t0rZnnz5/ZAmVgLzOknUFskhJhbSTzGN4dbAu5+5NeiblWngmFNsokqvaT1XV45v04PmA52D2vY9h18wxEHSQOamGttkHopx5ZPY3p5T1TNgnToL1uyTVY/LdBF0WWmwby08ll15FcjgrmxdVBDiUuP6JtBccfhI3RNm1veoL84uKcyh+i9AaWsXG92qulC4J5i2K/68V4/rWoLAF+iOYbcvkBR3aAvxPLFG0IZp8ANcGi88z6ey0FX9EWxkjMUQCvft7rSopaONraFivhvGXkOMbcyROTomC0D77i4lnrZVweTfxivGmjmy9+HdnP+ugP2Ap8SdYsmrkz8nFcClQ+hiLCEsmJYxtnlqbyEC5dfAHyNGX7ndPgtsfdsrBsFmgVegxWrteByT7LmBYilW7Er2TKQrFU6saaDuonaxQaHM5uHu4+/nkHGfx1f0sPkQobAxwFpGbGwTwMiyjwriyR0yTBF60QuvnYmFx/GG61UkiZltpLQmt6Oh1CMeXsl0YVEmEeRIk/I0+Q7vPa72yLkUwUxy/uEObgCA4LTCYIXTLol2SeUIneNHbz7qf/AgAA//9dsEsmdAwAAA==
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:29Z"
  labels:
    staged-installer/blob: upgraded-3572af6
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
    manager: staged-installer:upgraded-3572af6
    operation: Update
    time: "2026-12-26T08:39:29Z"
  name: staged-installer.upgraded-3572af6.544d7ab53443ebbb.0
  namespace: upgraded-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  token: bWFkZS11cC0y
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: upgraded-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:token: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:upgraded-3572af6
    operation: Apply
    time: "2026-12-26T08:39:31Z"
  name: token
  namespace: upgraded-3572af6
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: upgraded-3572af6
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
    manager: staged-installer:upgraded-3572af6
    operation: Apply
    time: "2026-12-26T08:39:07Z"
  name: server
  namespace: upgraded-3572af6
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
  creationTimestamp: "2026-12-26T08:39:10Z"
  labels:
    staged-installer/release: upgraded-3572af6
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
    manager: staged-installer:upgraded-3572af6
    operation: Apply
    time: "2026-12-26T08:39:33Z"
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
    time: "2026-12-26T08:39:36Z"
  name: server
  namespace: upgraded-3572af6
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
  creationTimestamp: "2026-12-26T08:39:34Z"
  labels:
    staged-installer/release: upgraded-3572af6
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
    manager: staged-installer:upgraded-3572af6
    operation: Apply
    time: "2026-12-26T08:39:34Z"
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
    time: "2026-12-26T08:39:37Z"
  name: migrate
  namespace: upgraded-3572af6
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
  creationTimestamp: "2026-12-26T08:39:04Z"
  managedFields:
  - apiVersion: coordination.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:acquireTime: {}
        f:leaseDurationSeconds: {}
        f:leaseTransitions: {}
        f:renewTime: {}
    manager: staged-installer:upgraded-3572af6
    operation: Update
    time: "2026-12-26T08:39:42Z"
  name: staged-installer.upgraded-3572af6
  namespace: upgraded-3572af6-state
spec:
  acquireTime: "2026-12-26T08:39:28.586955Z"
  leaseDurationSeconds: 14
  leaseTransitions: 1
  renewTime: "2026-12-26T08:39:42.490770Z"
---
apiVersion: upgraded-3572af6.compat.test/v1
kind: Lamp
metadata:
  creationTimestamp: "2026-12-26T08:39:19Z"
  labels:
    staged-installer/release: upgraded-3572af6
  managedFields:
  - apiVersion: upgraded-3572af6.compat.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:watts: {}
    manager: staged-installer:upgraded-3572af6
    operation: Apply
    time: "2026-12-26T08:39:41Z"
  name: desk
  namespace: upgraded-3572af6
watts: 2
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  creationTimestamp: "2026-12-26T08:39:08Z"
  labels:
    staged-installer/release: upgraded-3572af6
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:webhooks:
        k:{"name":"config.upgraded-3572af6.compat.test"}:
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
    manager: staged-installer:upgraded-3572af6
    operation: Apply
    time: "2026-12-26T08:39:08Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.upgraded-3572af6.compat.test"}:
          f:clientConfig:
            f:caBundle: {}
    manager: webhook
    operation: Update
    time: "2026-12-26T08:39:08Z"
  name: upgraded-3572af6
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: CA-OF-THE-TEST
    service:
      name: server
      namespace: upgraded-3572af6
      port: 443
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: config.upgraded-3572af6.compat.test
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: upgraded-3572af6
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
