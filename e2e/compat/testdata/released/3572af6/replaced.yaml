apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    kubernetes.io/metadata.name: replaced-3572af6
    staged-installer/release: replaced-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:replaced-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
  name: replaced-3572af6
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T08:39:03Z"
  labels:
    kubernetes.io/metadata.name: replaced-3572af6-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: staged-installer:replaced-3572af6
    operation: Update
    time: "2026-12-26T08:39:03Z"
  name: replaced-3572af6-state
spec:
  finalizers:
  - kubernetes
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    staged-installer/release: replaced-3572af6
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
    manager: staged-installer:replaced-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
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
    time: "2026-12-26T08:39:07Z"
  name: lamps.replaced-3572af6.compat.test
spec:
  conversion:
    strategy: None
  group: replaced-3572af6.compat.test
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
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    staged-installer/release: replaced-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:replaced-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
  name: only-in-v1
  namespace: replaced-3572af6
---
apiVersion: v1
data:
  inventory.json.gz: H4sIAAAAAAAA/6yUT4/TMBTE73wMn9sqTuzEyZU9IeDASnBAHF7ee8labWzLditWaL87Cq36B6pSwZ4TecYz8/PXH2JtHYlOvPVusOMHCGIhHEycAiCLTkQOG0CmZaWbEob68Fl0YuPH0bpRLATZkVMWnWi1BFTARYWNalQrFiKwo/mvLsctvyz+Q8+7zfPSuuVOnkvqtq5Q9kzSGINSi9fRKF/VeuKcrRvThXHNpeyRyNQF1lpfExyj3wbRCQiWv2d2yXqXVmuTVtaLxbG6bcp++sTJbyPyAw/W2Wy9O6sKppBWv1e5Qj8FyKs8l3fWoqqhLotGwaCKFg39ivRkJczXOKzmgcPGP0/s5gPum03iuON4rlezYqglQg8Epr+ZRA8Zn07673x/t/BkxwiZz5WRG6MVK0NSqRbx4qZ/ieuQwHuY7keGOK0vksaCVCMRqCRdcXFjdB+PTO6Dvo7mkUTialBMNbRYtQ3uOzxYfmSMfH9h2a953tLxbKVlWxjdUl+YXve3XD9y3FmcM//XcWhjJGGFshjKeqjwJiY02TQzEnm0KUeYKfgDl8+wsQQzj1+4f/J+vX/6tvvfT9BcefmOETQIEkFrBk2VokG8fHvzMwAA//8e+BgGTAUAAA==
  record.json: eyJmb3JtYXQiOjEsIm5hbWUiOiJyZXBsYWNlZC0zNTcyYWY2IiwicmV2aXNpb25zIjpbeyJudW1iZXIiOjEsImRpZ2VzdCI6Ijc3NmZlNzllOGQzOWM2YjAyNWI4MzkxNTM3NTc4M2M0NzM3MzhiNGY1OGJmMDIyOWVkZTFlY2RkNmI2Y2QzZTUiLCJzb3VyY2VzIjpbInYxLnlhbWwiXSwib2JqZWN0cyI6MTEsIm91dGNvbWUiOnsic3RhdHVzIjoic3VjY2VlZGVkIiwidGltZSI6IjIwMjYtMTItMjZUMDg6Mzk6MTlaIn0sImNvbnRlbnQiOnsic2hhMjU2IjoiZTdiMTg0MTZjODMxYTM1YzAwOWEwNzMwYWUwYWEyYjFlMzExNDAxODY3ZTUzNmVlYTMyNjg4NjRjN2U5NzE3YiIsInBhcnRzIjoxfX0seyJudW1iZXIiOjIsImRpZ2VzdCI6IjRiMzg3Yjg5YTU3OTNlMDljMDFjM2Y3YjkzODVjYTE0NjlhNjA2YTdlMzE3YTIxMzIwNTk2NGE2ZTY0M2M5M2YiLCJzb3VyY2VzIjpbInYyLnlhbWwiXSwib2JqZWN0cyI6MTEsIm91dGNvbWUiOnsic3RhdHVzIjoicnVubmluZyIsInRpbWUiOiIyMDI2LTEyLTI2VDA4OjM5OjI5WiJ9LCJjb250ZW50Ijp7InNoYTI1NiI6IjU4MjVkYWI1Yjc0YzdkNjUxZTFkYjAzOGMwNGYzZTE0NTFlZmFhNzQwYjAzOGYwZGY4YjlhYTU1NWM1MzdmYmQiLCJwYXJ0cyI6MX19XSwiY3VycmVudCI6MSwib3V0Y29tZSI6eyJzdGF0dXMiOiJydW5uaW5nIiwidGltZSI6IjIwMjYtMTItMjZUMDg6Mzk6MzBaIn0sInRvcm5Eb3duIjoiYmVndW4iLCJqb3VybmFsIjp7InNoYTI1NiI6ImFmYzU0NmI2ZjNlZTFkNmMxZGE3NmYwNGMyOWU4ZmEyMjJjMGQxOWM1OGE3ODY4YzliYjk4Yjg1ZjI0NDQwOGMiLCJwYXJ0cyI6MX19
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/record: replaced-3572af6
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
    manager: staged-installer:replaced-3572af6
    operation: Update
    time: "2026-12-26T08:39:34Z"
  name: staged-installer.replaced-3572af6
  namespace: replaced-3572af6-state
type: staged-installer/record
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/yzMMaoCMRQF0P4v49b5jaJCWmtXIBbPvDvhOTEzxDggIXuXgPWB0xCkFKPCXxuW+4OhwjfMlhUe5yVPFi+ywiHLk69VAuFRuCYJ1P/94bST6fhjeKQlRssR3WEyppGoVIHDzM9wbkxw2CS9x0S1SkW/9b9vAAAA//9PP1C0jAAAAA==
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:30Z"
  labels:
    staged-installer/blob: replaced-3572af6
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
    manager: staged-installer:replaced-3572af6
    operation: Update
    time: "2026-12-26T08:39:30Z"
  name: staged-installer.replaced-3572af6.4671ba802d5c518f.0
  namespace: replaced-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/6xWTXPbNhC992fsmVYi+SvlLWM7nXbSjMdqnZl2dIDAJY0KXwVAJhoN/3tnAcqiHEhyMzmJAgns7ntvH3YDmimEEhxayThWZ+eX1zNWX0ER33jLOL2usGatDFCAN63j6KH8G7rZZM2UhEUBleGtQh1ofQNm+Q/yAOUGmBWP6LwwGkroplDASugKSvj0fHgBCgOrWGC04VA6fV+AcaIR8aAUuJxCXxyMxqzArwE1BfeT1Ts/EebNOIWb1gejHjBVdIu10CJQptmMJFPWT17CNOFGWRYmAX2AvgBvkVMZjTOtzcC69/0AMX0/oPKRKQsFWNk6JqGEGDSey40lHp5hq6CALiGbMB+AiwV6/oQqwmks6vf3vz6ez5+XrDMWXRDE4Qa+sECkbSCsYwChAzbogPAelgY2acWj67CCMrgWC/DBONZg+tsvshRdHqPoGJp7VA24ZIRSoV+90Oo3Uu6LbZmznIpms2M5RkC36uRGmtZBCY1DJKHQbxC6gRKeUEpDXA1c3hhdi+Z3RoRmEvcYaKM/mXw25etXp1wbp1iAEgJ+pf6V2CFJS+j6f2QrTdNQmfuu8C3SuWTPT+P7OsiMluszoc+62ffl8XrQglkhGc3y84fVX/PplN+8XY+onSN3SGBmeE1bvwenixN2Zv1eT9yilWZNpntIYK5DdzKTnWd5lMiDceQGigX+9JEtUUZzYJbMLHb/YA2orGQB47cj+5aHt2ytkRsdmNDokm+h7j44o+Iz37bMA9ajy+C5Vfp+UYBQ0XPSr4/O+yZlVm51scu1ADf4e6zD4b8t+mR43LZQvp1c9j1ZV9a8Lq5Ottmg3Dm6TnD8QUxY44ablJ6gvLg4p8rHBL1gJNd3V0f7bkkM7wnqN7PM569E44jrU6LeSSmM5HGA9xyNQ6Axj9vYVL9DH5gL90YKvqbLEJMcs9xd/Xx0OKiU8HR5OmyED47RxZ8bEh6ZFBUjp/6MyydjVsnW27Qjj1f2Akq7k+bZNvoDdgK/DBNSmqmmNE5xKVCHFIq0Svomee0GpKEXT1HSpw+gHHrr+AAzOm1+2AxW7RKdxoBxotp2/+TY5OZaGUfGOBD+QrNRLJZK3U2Io/ppQokAx7Wbh7v3f9xBAX/e39JDksJuDk22oZj1sIh9Iiq8q2vk1ETwyWiEfpHrkOt39OKn/wIAAP//0ZPI5gULAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:30Z"
  labels:
    staged-installer/blob: replaced-3572af6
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
    manager: staged-installer:replaced-3572af6
    operation: Update
    time: "2026-12-26T08:39:30Z"
  name: staged-installer.replaced-3572af6.5825dab5b74c7d65.0
  namespace: replaced-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/8yVT4+bMBDF7/0Y74zVYPIHfKsq9dbbdg9b7cHgMXXXYGRM2gjx3SuTZIParFo1e9irPQzzZn7PM8L9IAXxdYQnDTHiybQKAh9dq039WXZI0MqG+k5WBAFPnZUVKZZtdlzq7ekaAj2FYNq6x5Sg87Q3buhjQtmZe/K9cS0E9ikSKBlkvKmcdYOHQGkHQoLaE8UUEPhG1rqY6Uo5DQX5nMKTDMa1d6ahPsimgwBf8S1LOePbu1UuskKstg9IYGVJdq6oD7ImxUzbB2kt+feeLMn+qrwpQSPbGP/JkFX93Ko/Jen58u7QxSTHyPso9Xh+n8bfanGuWouz9HFKoMVF+DjNB0uJWlwq1+Ll2sdpih8fq41d/T1UXJmd68jPDYTAh66zByQIpokqrrZxejzisJz3XwHx1LvBV3TBgBcRnMFE0nb5Wqm8yJjKVcXW1XbLCtqsWKVUnmZK8iLTiNJuR9S6uo58/TOh2vlGBggE+hkiQ7QnCwFSJpB6NT53b47Ps/A3zePuAZGK2914Gmt00NJAT0NJVbAsThsJll750ikZ4pv1kll4+oCFWc7k/YdXNqv82StFVmzKLOcs5dWOrbnmLNcbycp0k5XrXKl1WrySV1xrD8y0bM8xRSGV9N6cVoUrv1MVbtoWCyvObyTEcS0keKIDxMlpCfYy7oaL4x6nd78CAAD//4yMt1S0BgAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:33Z"
  labels:
    staged-installer/blob: replaced-3572af6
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
    manager: staged-installer:replaced-3572af6
    operation: Update
    time: "2026-12-26T08:39:33Z"
  name: staged-installer.replaced-3572af6.afc546b6f3ee1d6c.0
  namespace: replaced-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWTXPbNhC992fsmVYif6a8ZWyn006a8VitM9OODhC4pFHhqwDIWKPhf+8sQFmUA32kJ1Eggd197+3DrkEzhVCCQysZx+rs4urmnNXXUMQ33jJOryusWSsDFOBN6zh6KP+GbjpZMSVhXkBleKtQB1pfg1n8gzxAuQZmxRM6L4yGEropFLAUuoISvrweXoDCwCoWGG3Yl07fF2CcaEQ6KAYup9AXe6MxK/AloKbgfrL84CfCvBuncNv6YNQjporusBZaBMo0m5FkyvrJW5gm3CjLwiSgD9AX4C1yKqNxprUZWHe+HyCm7wdUPjNloQArW8cklBCDxnO5scTDK2wVFNAlZBPmA3CxQM+fUUU4jUX98eHXp4vZ65J1xqILgjhcwzcWiLQ1hFUMIHTABh0Q3sPSwCateHQdVlAG12IBPhjHGkx/+3mWoqtDFB1Cc4eqAZeMUCr0yzda/U7KfbEpc5pT0fn5oRwjoBt1ciNN66CEhWwRCmgcYhC6gRKeUUpDVA1U3hpdi+Z3Rnxm8vYYaKM/mns245uTM66NUyxACQFfqH0ldkjKErr+gWylaRoqc9cUvgc6l+zFcXhPg8xouToT+iwyMjanE/M4HbRglkg+s/j6afnXbDrlt+9fRtTOkDskMDO8pq3/J7/LI25m/U5L3KGVZkWeu09grkN3NJOtZXmUyINxZAaKBf78mS1QRm9glrwsNv/gDKisZAHjtyP3lvu3bJyRGx2Y0OiSbaHuPjmj4jPftMwj1qO74LVV+n5egFDRctKvj8b7LmVWbnSxzbUAN9h7rMPhvy365HfctlC+n1z1PTlX1rsur4+22aDcGbpOcHKEbKv/IBPWuOEipScoLy8vqPIxQW8YyfXd9cG+WxDDO4L6zSzy+SvROOL6mKi3UgojeezhPUfjEGjM4yY21e/QB+bCg5GCr+guxCTHLHfXPx+cDSolPN2dDhvhg2N07+dmhCcmRcXIqb/i4tmYZbL1Nu3I45W9f9LupHm2if6IncBvw4A0jFQ0TXEpUIcUirRK+iZ5beejoRePUdKnD6Aceuvw/DI6bbbfDJbtAp3GgHGg2uh9cmhwc62ME2OcB3+h0SgWS6VuB8RR/TSgRIDj2u3j/cc/7qGAPx/u6CFJYTuGJttQzHqYxz4RFd7XNXJqIvhiNEI/z3XIzQd68dN/AQAA//+/ovWuBAsAAA==
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:04Z"
  labels:
    staged-installer/blob: replaced-3572af6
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
    manager: staged-installer:replaced-3572af6
    operation: Update
    time: "2026-12-26T08:39:04Z"
  name: staged-installer.replaced-3572af6.e7b18416c831a35c.0
  namespace: replaced-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  token: bWFkZS11cC0x
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    staged-installer/release: replaced-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:token: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:replaced-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
  name: token
  namespace: replaced-3572af6
type: Opaque
---
apiVersion: batch/v1
kind: Job
metadata:
  creationTimestamp: "2026-12-26T08:39:09Z"
  labels:
    staged-installer/release: replaced-3572af6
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
    manager: staged-installer:replaced-3572af6
    operation: Apply
    time: "2026-12-26T08:39:09Z"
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
    time: "2026-12-26T08:39:11Z"
  name: migrate
  namespace: replaced-3572af6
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
  creationTimestamp: "2026-12-26T08:39:04Z"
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
    manager: staged-installer:replaced-3572af6
    operation: Update
    time: "2026-12-26T08:39:35Z"
  name: staged-installer.replaced-3572af6
  namespace: replaced-3572af6-state
spec:
  acquireTime: "2026-12-26T08:39:28.651800Z"
  holderIdentity: host/pid-21354/N5URVS
  leaseDurationSeconds: 14
  leaseTransitions: 1
  renewTime: "2026-12-26T08:39:34.817767Z"
---
apiVersion: replaced-3572af6.compat.test/v1
kind: Lamp
metadata:
  creationTimestamp: "2026-12-26T08:39:18Z"
  labels:
    staged-installer/release: replaced-3572af6
  managedFields:
  - apiVersion: replaced-3572af6.compat.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:watts: {}
    manager: staged-installer:replaced-3572af6
    operation: Apply
    time: "2026-12-26T08:39:18Z"
  name: desk
  namespace: replaced-3572af6
watts: 1
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: replaced-3572af6
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:webhooks:
        k:{"name":"config.replaced-3572af6.compat.test"}:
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
    manager: staged-installer:replaced-3572af6
    operation: Apply
    time: "2026-12-26T08:39:07Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.replaced-3572af6.compat.test"}:
          f:clientConfig:
            f:caBundle: {}
    manager: webhook
    operation: Update
    time: "2026-12-26T08:39:07Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.replaced-3572af6.compat.test"}:
          f:matchConditions:
            .: {}
            k:{"name":"staged-installer/gate"}:
              .: {}
              f:expression: {}
              f:name: {}
    manager: staged-installer-gate
    operation: Update
    time: "2026-12-26T08:39:32Z"
  name: replaced-3572af6
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: CA-OF-THE-TEST
    service:
      name: server
      namespace: replaced-3572af6
      port: 443
  failurePolicy: Fail
  matchConditions:
  - expression: '!((request.userInfo.username == "admin" && request.?options.?fieldManager.orValue('''')
      in ["staged-installer:replaced-3572af6", "staged-installer-edits:replaced-3572af6"]))'
    name: staged-installer/gate
  matchPolicy: Equivalent
  name: config.replaced-3572af6.compat.test
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: replaced-3572af6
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
