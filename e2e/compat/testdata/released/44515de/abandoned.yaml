apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:35Z"
  labels:
    kubernetes.io/metadata.name: abandoned-44515de
    staged-installer/release: abandoned-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:abandoned-44515de
    operation: Apply
    time: "2026-12-31T11:01:35Z"
  name: abandoned-44515de
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:35Z"
  labels:
    kubernetes.io/metadata.name: abandoned-44515de-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: staged-installer:abandoned-44515de
    operation: Update
    time: "2026-12-31T11:01:35Z"
  name: abandoned-44515de-state
spec:
  finalizers:
  - kubernetes
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2026-12-31T11:01:35Z"
  labels:
    staged-installer/release: abandoned-44515de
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
    manager: staged-installer:abandoned-44515de
    operation: Apply
    time: "2026-12-31T11:01:35Z"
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
    time: "2026-12-31T11:01:36Z"
  name: lamps.abandoned-44515de.compat.test
spec:
  conversion:
    strategy: None
  group: abandoned-44515de.compat.test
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
  release: abandoned-44515de
  revision: "1"
  source: v1.yaml
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:39Z"
  labels:
    staged-installer/summary: abandoned-44515de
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
    manager: staged-installer:abandoned-44515de
    operation: Update
    time: "2026-12-31T11:01:39Z"
  name: staged-installer.abandoned-44515de
  namespace: abandoned-44515de-state
---
apiVersion: v1
data:
  format: text
  level: info
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:36Z"
  labels:
    staged-installer/release: abandoned-44515de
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
    manager: staged-installer:abandoned-44515de
    operation: Apply
    time: "2026-12-31T11:01:36Z"
  name: logging
  namespace: abandoned-44515de
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:36Z"
  labels:
    staged-installer/release: abandoned-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:abandoned-44515de
    operation: Apply
    time: "2026-12-31T11:01:36Z"
  name: only-in-v1
  namespace: abandoned-44515de
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:40Z"
  labels:
    staged-installer/release: abandoned-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:abandoned-44515de
    operation: Apply
    time: "2026-12-31T11:01:40Z"
  name: only-in-v2
  namespace: abandoned-44515de
---
apiVersion: v1
data:
  colour: blue
  greeting: hello
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:36Z"
  labels:
    staged-installer/release: abandoned-44515de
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
    manager: staged-installer:abandoned-44515de
    operation: Apply
    time: "2026-12-31T11:01:36Z"
  name: settings
  namespace: abandoned-44515de
---
apiVersion: v1
data:
  inventory.json.gz: H4sIAAAAAAAA/6xUT2/bIBS/72NwTiKMjYFc19O07bBK22Ha4QEPFyUGy5Bo1dTvPrFkjtO0Var2DHq/9/v3fv4hGx8sWZOPMTjffYGBLEiAHtMABsmagIZgY0C7bBpecYvHd7Im29h1PnRkQazvMOXyGxHBUkk1U5URkjws3oIQw/Z+6cNyX81BhEbWOlZLWlGlUL0XCCMLMmCwhdM6jzt82/IJc/ahS/PVa468YcB0xQVoaZ9C7Ma4G4qWg8ffGUPyMaTVRqaVj2Qx+bVLOfbfMMXdaPAGnQ8++xhm9kA/pNWFfysT+wHyKhfH5tYZYIK6RlVOUG7YP1VPuwyFxzErNzhs432PoQy4MiwJxz2Oc0BFW1YLVxusRWW0ekkLDdncnRb4FPX1yL3vRsglt1NMNWhtnEDXgAEnq3OujxP/SLGjCJ+hf0VXLKbNGXmJ0jWCWtXqlnP3QvS+Tm08iP1MKSdyUteWs9ZwSa0TLczrcYtmxFe4luMGS6Sm4a1iUljbtsphLVyx4bnK3OK49+b/vbjinlxGRHKuWcukYxIlZebcJ9v7VMoxYudTHqHE/6In32HrLZQi/kB9F+PmcOh2h++ntjx15ybWTGnhXEUNt3WDyMjDrw9/AwAA//+miwZGOwUAAA==
  record.json: eyJmb3JtYXQiOjEsIm5hbWUiOiJhYmFuZG9uZWQtNDQ1MTVkZSIsInJldmlzaW9ucyI6W3sibnVtYmVyIjoxLCJkaWdlc3QiOiIwNmE1ZDYwZGZmMDg0YTY0MTQwNDg4MTBiMjBmNjZjMjUxYWU5NGZmNWMwZjdlMDdhY2RmZjdjZjU4OGU3MzZlIiwiaW5wdXQiOiJkNjU3NGY2ZjBmOTA4ZTdiYjU5ZWQ1Njc1N2FiN2VmMGY0OWY0MWRkYzA0OWIyYzYyOTk3YTZiOWRmNmM1NDZiIiwic291cmNlcyI6WyJ2MS55YW1sIl0sIm9iamVjdHMiOjExLCJvdXRjb21lIjp7InN0YXR1cyI6InN1Y2NlZWRlZCIsInRpbWUiOiIyMDI2LTEyLTMxVDExOjAxOjM4WiJ9LCJjb250ZW50Ijp7InNoYTI1NiI6IjA4ZDUxMzJlZjJlNzMzZTZjMjA2NWU4NjAxZGNjMGY3NGQ1ZGNjZDJlYzFkNTQ4NjE2NGM0NDIzZTBiNGUyZTciLCJwYXJ0cyI6MX19LHsibnVtYmVyIjoyLCJkaWdlc3QiOiJhOWI3MjUwMDgwMzA1NzM4MDE2NjJjNTM4ZWVjYmMxZGU1NjFmZjM4MTg3ZGM5NjgwMGMzZTlmOTg0MzlhYjJhIiwiaW5wdXQiOiI4N2U2ZWRmNmE2NTQyMTg2YWY5NGFiMTRhMzJiNzhkMGEwMDU3OTdlYzBlZDI5ZTliNzM1N2ZmNjIzNWM1Y2I5Iiwic291cmNlcyI6WyJ2Mi55YW1sIl0sIm9iamVjdHMiOjExLCJvdXRjb21lIjp7InN0YXR1cyI6InJ1bm5pbmciLCJ0aW1lIjoiMjAyNi0xMi0zMVQxMTowMTo0MFoifSwiY29udGVudCI6eyJzaGEyNTYiOiI2OTI3ZDk3ODA5ZTFiY2FmNjViZTU4ZTcyMDNjMTM3NWNiYjgxODQ0ZmUxNWU0YWZiZGI1NWNhZjQ5YjA2YzQ5IiwicGFydHMiOjF9fV0sImN1cnJlbnQiOjEsIm91dGNvbWUiOnsic3RhdHVzIjoicnVubmluZyIsInRpbWUiOiIyMDI2LTEyLTMxVDExOjAxOjQwWiJ9fQ==
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:35Z"
  labels:
    staged-installer/record: abandoned-44515de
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
    manager: staged-installer:abandoned-44515de
    operation: Update
    time: "2026-12-31T11:01:40Z"
  name: staged-installer.abandoned-44515de
  namespace: abandoned-44515de-state
type: staged-installer/record
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWTXPbNhC992fsmVaiWHZS3jK202knzXis1plpRwcQXNGo8FUAZKzR8L93FqAsyoE+0pNpUMvdfe/tw25AM4VQAquYro3G+mI2u5pe1QhFfOUt4/S+xiVrZYACvGkdRw/l39BNJ2umJCwKqA1vFepA5xsw1T/IA5QbYFY8ovPCaCihm0IBK6FrKOHLy8cLUBhYzQKjgIP19H0BxolGpC/FzOUU+uJgOmYFPgfUlN1PVh/8RJg34xpuWh+MesDU0i0uhRaBSs2WJJmyfvIdUBNulGVhEtAH6AvwFjk10jjT2hyyewEDyhQwAPOZKQsFWNk6JqGEmDZ+mBtLVLwgV0MBXQI3wT5gF1v0/AlVRNRY1B/vf328nL8cWWcsuiCIxg18Y4F420BYxwRCB2zQASE+HA2E0olH12ENZXAtFuCDcazB9G+/yJJ0dZSk18Ibw7PH1gBMRiw1+tUrvX6v577YNjrNKendu2NVRki3EuVGmtZBCZVsaU4ahxiEbqCEJ5TSEFkDmTdGL0XzOyNGM4V7DBToTxefLfn92SUvjVMsQAkBn2mIJXZI4hJ6+QPlStM01Oe+NWSgzlV7eRrg80AzWq4vhL6InIw96txCzoctmBWS3VRfP63+mk+n/Obt84jdOXKHBGeG2hT6vwqcnXA16/fm4hatNGsy30Micx2606XsrMujRB6MI09QLPCnz6xCGS2CWfK06AGDQaCykgWMvx35uDwcsnVIbnRgQqNL7oW6++SMis98OzcPuBzdCi/z0veLAoSKzpP++mjAb1Jl5VYau1oLcIPPxz4c/tuiT7bHbQvl28lV35OBZS1sdn1y1AbxztF1gpMtZOf9R6mwxg13Kj1BOZtdUutjhl5Rkpu966OzVxHFe5L6zVT5BpRoHJF9Utc7MYWRQA4wnyNyyDRmcpucAHDoA3Ph3kjB13QpYhJklr3rn4/eQLUSni5Rh43wwTFaAXLrwiOTomZk2F+xejJmldy9TRF5wPL3UApPsmfb9A/YCfw2bEvDfkWrFZcCdUi5SK4kcVLYblkaxvEkKX36BZTDfJ1YZkbfmx92hFVbodMYMK5XW9FPju5xrpVxg4z74S+0KMV+qdvdwjiCgLaVCHI8u3m4+/jHHRTw5/0tPSQ57NbSZB6KWQ+LOCyixrvlEjlNEnwxGqFf5Mbk/Qd68dN/AQAA//8vztP/FQsAAA==
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:35Z"
  labels:
    staged-installer/blob: abandoned-44515de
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
    manager: staged-installer:abandoned-44515de
    operation: Update
    time: "2026-12-31T11:01:35Z"
  name: staged-installer.abandoned-44515de.08d5132ef2e733e6.0
  namespace: abandoned-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWTXPbNhC992fsmVYiWXZS3jK202knzXis1plpRwcIXNGo8FUAZKLR8L9nFqAkyoEkxydRIIHdfe/tw25AM4VQAlswXRmN1cV0ejW+qhCK+Mpbxul9hUvWyAAFeNM4jh7Kf6GdjNZMSZgXUBneKNSB1jdgFv8hD1BugFnxiM4Lo6GEdgwFrISuoITPu8MLUBhYxQKjDUfz6boCjBO1iCelyOUYuuJoOGYFfguoKbofrd77kTBvhjncND4Y9YCppFtcCi0CpZpNSTJl/egHoEbcKMvCKKAP0BXgLXIqpHamsTlkDzb0KNOGHphPTFkowMrGMQklxLDxYG4sUbFDroIC2gRugr3HLpbo+ROqiKixqD/c//54OdstWWcsuiCIxg18ZYF420BYxwBCB6zRASHeL/WE0opH12IFZXANFuCDcazG9LebZ0m6OknSc+EN4TlgqwcmI5YK/eqZXn/Uc1dsC53klDSZnMoyQrqVKDfSNA5KqB0iiYV+g9A1lPCEUhpiq2fzxuilqP9kRGkmc4+BNvrz2WdzfvfinJfGKRaghIDfqIsltkjqEnr5E+lKU9dU56E3ZLDOZXt5HuGXgWa0XF8IfdFOXpnIy2ELZoXkN4svH1f/zMZjfvN2PWB3htwhwZmhNm19FVLTM7Zm/UFj3KKVZk3ue0xkrkV3PpW9d3mUyINxZAqKBf70iS1QRo9glkwtmkDvEKisZAHjtwMjl8e3bC2SGx2Y0OiSfaFuPzqj4jPf9s0DLgfXwq5fum5egFDRetKvjw78JmVWbqWxz7UA1xt9rMPh/w365HvcNlC+HV11HTlY1sOm12dbrRfvDF0rON2f2X7/WSqscf2lSk9QTqeXVPqQoWeU5Hrv+mTvLYjiA0n9YRb5ApSoHZF9Vtd7MYWBQI4wnyOyjzRkchucAHDoA3Ph3kjB13QrYhJklr3rX09eQZUSnm5Rh7XwwTGaAXLzwiOTomJk2F9w8WTMKrl7k3bkActfRGl7kj3bhn/AVuDXflxKA9aYZisuBeqQYpFcSeKksP201LfjWVK69AWUfX+dmWYG582OO8KqWaDTGDDOV1vRj04Ocq6RcYSMA+JvNCnFeqna/cQ4gIDGlQhyXLt5uPvw1x0U8Pf9LT0kOezn0mQeilkP89gsosK75RI5dRJ8Nhqhm+fa5N17evHL9wAAAP//89xAmhYLAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:40Z"
  labels:
    staged-installer/blob: abandoned-44515de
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
    manager: staged-installer:abandoned-44515de
    operation: Update
    time: "2026-12-31T11:01:40Z"
  name: staged-installer.abandoned-44515de.6927d97809e1bcaf.0
  namespace: abandoned-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  token: bWFkZS11cC0x
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:36Z"
  labels:
    staged-installer/release: abandoned-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:token: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:abandoned-44515de
    operation: Apply
    time: "2026-12-31T11:01:36Z"
  name: token
  namespace: abandoned-44515de
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  creationTimestamp: "2026-12-31T11:01:36Z"
  labels:
    staged-installer/release: abandoned-44515de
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
    manager: staged-installer:abandoned-44515de
    operation: Apply
    time: "2026-12-31T11:01:36Z"
  name: server
  namespace: abandoned-44515de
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
  creationTimestamp: "2026-12-31T11:01:36Z"
  labels:
    staged-installer/release: abandoned-44515de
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
    manager: staged-installer:abandoned-44515de
    operation: Apply
    time: "2026-12-31T11:01:36Z"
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
    time: "2026-12-31T11:01:37Z"
  name: server
  namespace: abandoned-44515de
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
  creationTimestamp: "2026-12-31T11:01:36Z"
  labels:
    staged-installer/release: abandoned-44515de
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
    manager: staged-installer:abandoned-44515de
    operation: Apply
    time: "2026-12-31T11:01:36Z"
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
  namespace: abandoned-44515de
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
  creationTimestamp: "2026-12-31T11:01:35Z"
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
    manager: staged-installer:abandoned-44515de
    operation: Update
    time: "2026-12-31T11:01:40Z"
  name: staged-installer.abandoned-44515de
  namespace: abandoned-44515de-state
spec:
  acquireTime: "2026-12-31T11:01:39.870673Z"
  holderIdentity: host/pid-28610/5U7VLE
  leaseDurationSeconds: 14
  leaseTransitions: 1
  renewTime: "2026-12-31T11:01:40.014027Z"
---
apiVersion: abandoned-44515de.compat.test/v1
kind: Lamp
metadata:
  creationTimestamp: "2026-12-31T11:01:38Z"
  labels:
    staged-installer/release: abandoned-44515de
  managedFields:
  - apiVersion: abandoned-44515de.compat.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:watts: {}
    manager: staged-installer:abandoned-44515de
    operation: Apply
    time: "2026-12-31T11:01:38Z"
  name: desk
  namespace: abandoned-44515de
watts: 1
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  creationTimestamp: "2026-12-31T11:01:36Z"
  labels:
    staged-installer/release: abandoned-44515de
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:webhooks:
        k:{"name":"config.abandoned-44515de.compat.test"}:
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
    manager: staged-installer:abandoned-44515de
    operation: Apply
    time: "2026-12-31T11:01:36Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.abandoned-44515de.compat.test"}:
          f:clientConfig:
            f:caBundle: {}
    manager: webhook
    operation: Update
    time: "2026-12-31T11:01:36Z"
  name: abandoned-44515de
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: CA-OF-THE-TEST
    service:
      name: server
      namespace: abandoned-44515de
      port: 443
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: config.abandoned-44515de.compat.test
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: abandoned-44515de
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
