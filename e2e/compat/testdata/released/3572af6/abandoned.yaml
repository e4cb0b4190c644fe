apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    kubernetes.io/metadata.name: abandoned-3572af6
    staged-installer/release: abandoned-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:abandoned-3572af6
    operation: Apply
    time: "2026-12-26T08:39:05Z"
  name: abandoned-3572af6
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T08:39:02Z"
  labels:
    kubernetes.io/metadata.name: abandoned-3572af6-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: staged-installer:abandoned-3572af6
    operation: Update
    time: "2026-12-26T08:39:02Z"
  name: abandoned-3572af6-state
spec:
  finalizers:
  - kubernetes
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/release: abandoned-3572af6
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
    manager: staged-installer:abandoned-3572af6
    operation: Apply
    time: "2026-12-26T08:39:05Z"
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
    time: "2026-12-26T08:39:06Z"
  name: lamps.abandoned-3572af6.compat.test
spec:
  conversion:
    strategy: None
  group: abandoned-3572af6.compat.test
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
    staged-installer/release: abandoned-3572af6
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
    manager: staged-installer:abandoned-3572af6
    operation: Apply
    time: "2026-12-26T08:39:05Z"
  name: logging
  namespace: abandoned-3572af6
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/release: abandoned-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:abandoned-3572af6
    operation: Apply
    time: "2026-12-26T08:39:05Z"
  name: only-in-v1
  namespace: abandoned-3572af6
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:29Z"
  labels:
    staged-installer/release: abandoned-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:abandoned-3572af6
    operation: Apply
    time: "2026-12-26T08:39:29Z"
  name: only-in-v2
  namespace: abandoned-3572af6
---
apiVersion: v1
data:
  colour: blue
  greeting: hello
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/release: abandoned-3572af6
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
    manager: staged-installer:abandoned-3572af6
    operation: Apply
    time: "2026-12-26T08:39:05Z"
  name: settings
  namespace: abandoned-3572af6
---
apiVersion: v1
data:
  inventory.json.gz: H4sIAAAAAAAA/6yUMW/bMBSE9/4Mzo5BkSJleW2mou3QAO1QdHgkjwphixREOmhQ5L8Xgl1bTtwgaTpL4L13d9/7/ottQnRszd6n6EP3iQa2YJF65IEs2JqRoehShLuSqhHk9eE7W7Nt6roQO7ZgLnTIha2Z1hUHr6XRDtpLyR4Wb1FIcXt/FeLVXTUXaTmUU/DUaAGr9P8SEWzBBkQ37bQu4w5vGz6jlBC7PB/d6qbWQsAoq6zwFxW7Me2Gyfkh4GdBzCHFvNys8jIktjjmtcsl9V+Q0260uIYPMZSQ4iwe6oe8fJLf0qZ+oLIsU2Kz6LwGWqVJqVprz/fRnWYZpj0OXbnGsE33PeL0wAvLkjHeYZwLCikq0oK3tfWGr9Ql9//oGyr29jTAh2RertyHbqSC8wbVVkpeV54b7RzOd33c+EeOHUz4SP0rWHHIm/kEaNGQ5NxyxUUj/TPV+3ykcW/2X6A8MmhgjW5oRUoSjHBzPG5gR7witZI2mCp1fFysNK+rVeOsFIT2OWRuMN4FO/n+zxUx0FDWqcbDo7HteU6uD3mCY0QXchlpqv8TTr7SNjiaQPwGc5vSZn/odvvfT7RcunOnsyaV8L4mR5X3tfXs4ce73wEAAP//7ddFjjsFAAA=
  record.json: eyJmb3JtYXQiOjEsIm5hbWUiOiJhYmFuZG9uZWQtMzU3MmFmNiIsInJldmlzaW9ucyI6W3sibnVtYmVyIjoxLCJkaWdlc3QiOiJmNzAyYjc0OTFhOWM4YjliNmYyY2MyNGY3NGUwYjY4Yjk1MThlMDY4YjEyY2E1YThmNTgwNzIzNTgyZDQ1NTA2Iiwic291cmNlcyI6WyJ2MS55YW1sIl0sIm9iamVjdHMiOjExLCJvdXRjb21lIjp7InN0YXR1cyI6InN1Y2NlZWRlZCIsInRpbWUiOiIyMDI2LTEyLTI2VDA4OjM5OjE4WiJ9LCJjb250ZW50Ijp7InNoYTI1NiI6IjhiZWQ5YWM5ODM5NDVkNzVmMjI2N2IwOTgwZjdhZDc4YjkzZGY2OTZlMDg3ODJlZDAzMTEwOTM2OTc2MjUwNGIiLCJwYXJ0cyI6MX19LHsibnVtYmVyIjoyLCJkaWdlc3QiOiI0Mjg0M2VjNjM4MjQwYjA1NGUwZGJmZGNiMzQ3NDIzMjE1MzM1ZGM4OWQwMzFmN2NkZmQxYmFmMzcwOWNhY2VjIiwic291cmNlcyI6WyJ2Mi55YW1sIl0sIm9iamVjdHMiOjExLCJvdXRjb21lIjp7InN0YXR1cyI6InJ1bm5pbmciLCJ0aW1lIjoiMjAyNi0xMi0yNlQwODozOToyOFoifSwiY29udGVudCI6eyJzaGEyNTYiOiJlNWQwMjVmNmI3OGE5ZWVjZmE3ZTY5YzdlMWJlYzRlZjM3ZjkyMTc5N2JjMmUyMDIwOTU3MjE3YzBkZTI5YjRjIiwicGFydHMiOjF9fV0sImN1cnJlbnQiOjEsIm91dGNvbWUiOnsic3RhdHVzIjoicnVubmluZyIsInRpbWUiOiIyMDI2LTEyLTI2VDA4OjM5OjI4WiJ9fQ==
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:04Z"
  labels:
    staged-installer/record: abandoned-3572af6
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
    manager: staged-installer:abandoned-3572af6
    operation: Update
    time: "2026-12-26T08:39:29Z"
  name: staged-installer.abandoned-3572af6
  namespace: abandoned-3572af6-state
type: staged-installer/record
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWTXPbNhC992fsmVYif6a8ZWyn006a8ditM9OODiC4pFHhqwDIWKPhf+8sQFmUA0lOT6ZBLXf3vbcPuwbNFEIJrGK6Nhrrk7OLq1PWXEIRX3nLOL2vsWGdDFCAN53j6KH8G/r5bMWUhEUBteGdQh3ofA2m+gd5gHINzIpHdF4YDSX0cyhgKXQNJXx5+XgBCgOrWWAUsLeeYSjAONGK9KWYuZzDUOxNx6zA54CasvvZ8oOfCfNuWsN154NR95hausFGaBGo1GxJkinrZ98BNeNGWRZmAX2AoQBvkVMjrTOdzSG7EzCiTAEjMJ+ZslCAlZ1jEkqIaeOHubFExQtyNRTQJ3AT7CN2sUXPn1BFRI1F/fHu18ezh5cj64xFFwTRuIZvLBBvawirmEDogC06IMTHo5FQOvHoeqyhDK7DAnwwjrWY/h0WWZIuDpL0WnhTeHbYGoHJiKVGv3yl1+/1PBSbRuc5JZ2eHqoyQrqRKDfSdA5KqGSHUEDrEIPQLZTwhFIaImsk89roRrS/M2I0U7jHQIH+ePHZkq/eXHJjnGIBSgj4TEMssUcSl9DND5QrTdtSn7vWkIE6V+3ZcYDfBprRcnUi9EnkZOpRby3k7bAFs0Sym+rrp+VfD/M5v37/PGH3AblDgjNDbQr9XwWeH3E163fm4gatNCsy330icz2646VsrcujRB6MI09QLPCnz6xCGS2CWfK06AGjQaCykgWMv534uNwfsnFIbnRgQqNL7oW6/+SMis98Mzf32ExuhZd5GYZFAUJF50l/fTTgd6myciONba0FuNHnYx8O/+3QJ9vjtoPy/exiGMjAshZ2fnl01EbxPqDrBSdbyM77j1JhjRvvVHqC8vz8jFqfMvSKktzsXR6cvYoo3pHUb6bKN6BE64jso7reiilMBLKH+RyRY6Ypk5vkBIBDH5gLd0YKvqJLEZMgs+xd/nzwBqqV8HSJOmyFD47RCpBbFx6ZFDUjw/6K1ZMxy+TuXYrIA5a/h1J4kj3bpL/HXuC3cVsa9ytarbgUqEPKRXIliZPCtsvSOI5HSRnSL6Ac5+vIMjP53sN+R1h2FTqNAeN6tRH97OAe5zoZN8i4H/5Ci1Lsl7rdLowTCGhbiSDHs+v7249/3EIBf97d0EOSw3YtTeahmPWwiMMiarxtGuQ0SfDFaIRhkRuTqw/04qf/AgAA///X0OebFQsAAA==
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:04Z"
  labels:
    staged-installer/blob: abandoned-3572af6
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
    manager: staged-installer:abandoned-3572af6
    operation: Update
    time: "2026-12-26T08:39:04Z"
  name: staged-installer.abandoned-3572af6.8bed9ac983945d75.0
  namespace: abandoned-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/6xWTXPbNhC992fsmVYi+SvlLWM7nXbSjMdqnZl2dIDAJY0KXwVAJhoN/3tnAcqiHEhyMzmJAgns7ntvH3YDmimEEtiS6cporM7OL69nrL6CIr7ylnF6X2HNWhmgAG9ax9FD+Td0s8maKQmLAirDW4U60PoGzPIf5AHKDTArHtF5YTSU0E2hgJXQFZTw6fnwAhQGVrHAaMPBfPq+AONEI+JJKXI5hb44GI5ZgV8DaoruJ6t3fiLMm3EON60PRj1gKukWa6FFoFSzKUmmrJ98A9SEG2VZmAT0AfoCvEVOhTTOtDaH7N6GAWXaMADzkSkLBVjZOiahhBg2HsyNJSqekauggC6Bm2AfsIslev6EKiJqLOr3978+ns+fl6wzFl0QROMGvrBAvG0grGMAoQM26IAQH5YGQmnFo+uwgjK4FgvwwTjWYPrbL7IkXR4l6aXwxvDssTUAkxFLhX71Qq/f6rkvtoXOckqazY5lGSHdSpQbaVoHJTQOkcRCv0HoBkp4QikNsTWweWN0LZrfGVGaydxjoI3+dPbZnK9fnXNtnGIBSgj4lbpYYoekLqHr/5GuNE1Dde57QwbrXLbnpxF+HWhGy/WZ0Gfd7DsTeT1swayQ/Gb5+cPqr/l0ym/erkfszpE7JDgz1Kat34XUxQlbs36vMW7RSrMm9z0kMtehO53Kzrs8SuTBODIFxQJ/+siWKKNHMEumFk1gcAhUVrKA8duRkcvDW7YWyY0OTGh0yb5Qdx+cUfGZb/vmAevRtfDcL32/KECoaD3p10cHfpMyK7fS2OVagBuMPtbh8N8WffI9blso304u+54cLOthF1cnW20Q7xxdJzj+KCqsccOlSk9QXlycU+ljhl5Qkuu9q6O9tySK9yT1m1nmC1CicUT2SV3vxBRGAjnAfI7IIdKYyW1wAsChD8yFeyMFX9OtiEmQWfaufj56BVVKeLpFHTbCB8doBsjNC49MioqRYX/G5ZMxq+TubdqRByx/EaXtSfZsG/4BO4FfhnEpDVhTmq24FKhDikVyJYmTwnbT0tCOJ0np0xdQDv11YpoZnTc/7AirdolOY8A4X20tYHJ0kHOtjCNkHBB/oUkp1kvV7ibGEQQ0rkSQ49rNw937P+6ggD/vb+khyWE3lybzUMx6WMRmERXe1TVy6iT4ZDRCv8i1yfU7evHTfwEAAP//vxzpFhYLAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:28Z"
  labels:
    staged-installer/blob: abandoned-3572af6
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
    manager: staged-installer:abandoned-3572af6
    operation: Update
    time: "2026-12-26T08:39:28Z"
  name: staged-installer.abandoned-3572af6.e5d025f6b78a9eec.0
  namespace: abandoned-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  token: bWFkZS11cC0x
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/release: abandoned-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:token: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:abandoned-3572af6
    operation: Apply
    time: "2026-12-26T08:39:05Z"
  name: token
  namespace: abandoned-3572af6
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/release: abandoned-3572af6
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
    manager: staged-installer:abandoned-3572af6
    operation: Apply
    time: "2026-12-26T08:39:05Z"
  name: server
  namespace: abandoned-3572af6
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
    staged-installer/release: abandoned-3572af6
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
    manager: staged-installer:abandoned-3572af6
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
    time: "2026-12-26T08:39:11Z"
  name: server
  namespace: abandoned-3572af6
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
    staged-installer/release: abandoned-3572af6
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
    manager: staged-installer:abandoned-3572af6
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
    time: "2026-12-26T08:39:12Z"
  name: migrate
  namespace: abandoned-3572af6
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
        f:holderIdentity: {}
        f:leaseDurationSeconds: {}
        f:leaseTransitions: {}
        f:renewTime: {}
    manager: staged-installer:abandoned-3572af6
    operation: Update
    time: "2026-12-26T08:39:28Z"
  name: staged-installer.abandoned-3572af6
  namespace: abandoned-3572af6-state
spec:
  acquireTime: "2026-12-26T08:39:27.230754Z"
  holderIdentity: host/pid-21185/CI6GAF
  leaseDurationSeconds: 14
  leaseTransitions: 1
  renewTime: "2026-12-26T08:39:28.010946Z"
---
apiVersion: abandoned-3572af6.compat.test/v1
kind: Lamp
metadata:
  creationTimestamp: "2026-12-26T08:39:17Z"
  labels:
    staged-installer/release: abandoned-3572af6
  managedFields:
  - apiVersion: abandoned-3572af6.compat.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:watts: {}
    manager: staged-installer:abandoned-3572af6
    operation: Apply
    time: "2026-12-26T08:39:17Z"
  name: desk
  namespace: abandoned-3572af6
watts: 1
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    staged-installer/release: abandoned-3572af6
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:webhooks:
        k:{"name":"config.abandoned-3572af6.compat.test"}:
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
    manager: staged-installer:abandoned-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.abandoned-3572af6.compat.test"}:
          f:clientConfig:
            f:caBundle: {}
    manager: webhook
    operation: Update
    time: "2026-12-26T08:39:07Z"
  name: abandoned-3572af6
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: CA-OF-THE-TEST
    service:
      name: server
      namespace: abandoned-3572af6
      port: 443
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: config.abandoned-3572af6.compat.test
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: abandoned-3572af6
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
