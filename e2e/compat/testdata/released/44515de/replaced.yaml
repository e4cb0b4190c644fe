apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    kubernetes.io/metadata.name: replaced-44515de
    staged-installer/release: replaced-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:replaced-44515de
    operation: Apply
    time: "2026-12-31T11:01:33Z"
  name: replaced-44515de
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:32Z"
  labels:
    kubernetes.io/metadata.name: replaced-44515de-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: staged-installer:replaced-44515de
    operation: Update
    time: "2026-12-31T11:01:32Z"
  name: replaced-44515de-state
spec:
  finalizers:
  - kubernetes
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    staged-installer/release: replaced-44515de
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
    manager: staged-installer:replaced-44515de
    operation: Apply
    time: "2026-12-31T11:01:33Z"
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
    time: "2026-12-31T11:01:33Z"
  name: lamps.replaced-44515de.compat.test
spec:
  conversion:
    strategy: None
  group: replaced-44515de.compat.test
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
  release: replaced-44515de
  revision: "1"
  source: v1.yaml
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:36Z"
  labels:
    staged-installer/summary: replaced-44515de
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
    manager: staged-installer:replaced-44515de
    operation: Update
    time: "2026-12-31T11:01:36Z"
  name: staged-installer.replaced-44515de
  namespace: replaced-44515de-state
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    staged-installer/release: replaced-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:replaced-44515de
    operation: Apply
    time: "2026-12-31T11:01:33Z"
  name: only-in-v1
  namespace: replaced-44515de
---
apiVersion: v1
data:
  inventory.json.gz: H4sIAAAAAAAA/6xUzW4bIRC+9zE4OxawgBdfm1PV9tBI7aHqYRaGDbIXVoCtRlXevaJ215vaciw1Z9B8M9/f919k44Mla/I+Buf7TzCSBQkwYB7BIFmThOMWDNo7ISSTFo/PZE22se996MmCWN9jLmRNQDPgLbWyk2CUlmRBRgy2/lqXtMPnxX/gxbB9uvPhbs/mkFpS12CrJWLDVCvI22DwN109Yyk+9Hm+uHLAlVOt45ZSUPoSYJ/ibqy8jh5/FgzZx5CXmzYvfSSLSbpdLnH4gjnuksF7dD744mOYSQXDmJf/Srk0cRihLEsVb6Yi7azTBqRomAAm2B9KT6uM9Yyja+5x3ManAUMdcJttMqY9pjkeF4ppoSTVikvera4x0UExjyf8D7G7GXjwfYJSDTz5ldpWMWTGWSass82LS1+h68jARxhuj4zFvHmBz7SltrGaMek6Lq6Y7vOUyQPRl6M5XdYqDtJw0A13oFY4j8UDmoS3C1biBquXptmcGaEQgTvkTlFzZesHTHtv/pbG651ybg6wq0ashIZOd4q1NftnlTJ50w4+14wk7H0uCWoKzuLyFbbeQs3jN+weY9wcqm93+H4KzYXmOxWdVcy1WgLXrZSUkucf734HAAD//x5P+KRMBQAA
  record.json: eyJmb3JtYXQiOjEsIm5hbWUiOiJyZXBsYWNlZC00NDUxNWRlIiwicmV2aXNpb25zIjpbeyJudW1iZXIiOjEsImRpZ2VzdCI6IjdiYTRmZWM2MThmMTE4NTU5OTE1ZGRiOGFhNWRmNTZmM2U1ZmFiYTgwNjkzYjY1YzdhMDJlZmJmMDBmM2ZmYTQiLCJpbnB1dCI6ImIyNzFmODljM2M2ODZhMzRlOWRjZTdkYTZjZjE2MzhjMGVmNDVkY2FiMmY4YzM3MDY3MmUyNzIzNDE4ZGRmZjMiLCJzb3VyY2VzIjpbInYxLnlhbWwiXSwib2JqZWN0cyI6MTEsIm91dGNvbWUiOnsic3RhdHVzIjoic3VjY2VlZGVkIiwidGltZSI6IjIwMjYtMTItMzFUMTE6MDE6MzZaIn0sImNvbnRlbnQiOnsic2hhMjU2IjoiMDNiMWM4NmQ3ODkwNzAyYmU1ZDVkOGY5MDUxMjk1MTdjNGYwOWFjNDU4NzcyZmZhMzY5YjViODljNWE0MjlmMSIsInBhcnRzIjoxfX0seyJudW1iZXIiOjIsImRpZ2VzdCI6IjI0ZWNmYTA0NTc1M2Q4NzYwZmI4M2ZkNDA0YjAzYTgzODVmMjRiM2NjMDFlMjk5MjQ2YWEzNjRhN2MyMzJkODMiLCJpbnB1dCI6IjA5ZGYyZTYyZmM3ZDg3MjZhYzZhMDk1ZjZhNTBjMmUwZDY5YmI2NzZjYjc3YTZlMTRjOWU5NWU3ZmQ4YTVlZmUiLCJzb3VyY2VzIjpbInYyLnlhbWwiXSwib2JqZWN0cyI6MTEsIm91dGNvbWUiOnsic3RhdHVzIjoicnVubmluZyIsInRpbWUiOiIyMDI2LTEyLTMxVDExOjAxOjM4WiJ9LCJjb250ZW50Ijp7InNoYTI1NiI6IjIzOWE0ZWFiYTY5ZTk2YzA5ODY4NGZiOWU2MTFhMDE3YWI2NGY0NDlhNmI1MTJmYWRlNjdhZmM2OGNmZDNmMjkiLCJwYXJ0cyI6MX19XSwiY3VycmVudCI6MSwib3V0Y29tZSI6eyJzdGF0dXMiOiJydW5uaW5nIiwidGltZSI6IjIwMjYtMTItMzFUMTE6MDE6MzhaIn0sInRvcm5Eb3duIjoiYmVndW4iLCJqb3VybmFsIjp7InNoYTI1NiI6IjM5Zjg2YTY1NzMyZDM4ZGIwN2JiY2JiYTNiMGZmNjk0NGZkY2IxNDRjMDdiZTA5NmIzMmU4MjZhZDE4ZTNmYWMiLCJwYXJ0cyI6MX19
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    staged-installer/record: replaced-44515de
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
    manager: staged-installer:replaced-44515de
    operation: Update
    time: "2026-12-31T11:01:38Z"
  name: staged-installer.replaced-44515de
  namespace: replaced-44515de-state
type: staged-installer/record
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWTXPbNhC992fsmVaiWHZS3jK202knzXis1plpRwcIXNGo8FUAZKzR8L93FiAtyoE+0pMokMDuvvf2YbegmUIowaGVjGN1MZtdTa8qhCK+8ZZxel3hijUyQAHeNI6jh/JvaKeTDVMSFgVUhjcKdaD1LZjlP8gDlFtgVjyi88JoKKGdQgFroSso4cvL4QUoDKxigdGGQ+l0XQHGiVqkg2LgcgpdcTAaswKfA2oK7ifrD34izJtxCjeND0Y9YKroFldCi0CZZjOSTFk/eQ3ThBtlWZgE9AG6ArxFTmXUzjQ2A+ve9z3E9H2PymemLBRgZeOYhBJi0HguN5Z4eIGtggLahGzCvAcuFuj5E6oIp7GoP97/+ng5f1myzlh0QRCHW/jGApG2hbCJAYQOWKMDwrtf6tmkFY+uxQrK4BoswAfjWI3pb7fIUnR1jKJjaO5R1eOSEUqFfv1Kq99JuSuGMqc5Fb17dyzHCOigTm6kaRyUsJQNtUjtEIPQNZTwhFIaoqqn8sbolah/Z8RnJm+PgTb6k7lnM35/dsYr4xQLUELAZ2pfiS2SsoRe/UC20tQ1lblvCt8DnUv28jS850FmtNxcCH0RGRmb05l5nA9aMGskn1l+/bT+az6d8pu3zyNq58gdEpgZXtPW/5Pf7ISbWb/XErdopdmQ5x4SmGvRncxkZ1keJfJgHJmBYoE/fWZLlNEbmCUvi83fOwMqK1nA+O3IveXhLYMzcqMDExpdsi3U7SdnVHzmQ8s84Gp0F7y0StctChAqWk769dF436TMykEXu1wLcL29xzoc/tugT37HbQPl28lV15FzZb1rdn2yzXrlztG1gpMjZFv9B5mwxvUXKT1BOZtdUuVjgl4xkuu766N9tySG9wT1m1nm81eidsT1KVHvpBRG8jjAe47GPtCYxyE21e/QB+bCvZGCb+guxCTHLHfXPx+dDSolPN2dDmvhg2N07+dmhEcmRcXIqb/i8smYdbL1Ju3I45W9f9LupHk2RH/AVuC3fkDqRyqaprgUqEMKRVolfZO8dvNR34unKOnSB1D2vXV8fhmdNj9sButmiU5jwDhQDXqfHBvcXCPjxBjnwV9oNIrFUqm7AXFUPw0oEeC4dvNw9/GPOyjgz/tbekhS2I2hyTYUsx4WsU9EhXerFXJqIvhiNEK3yHXI+w/04qf/AgAA//9E5C19BAsAAA==
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    staged-installer/blob: replaced-44515de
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
    manager: staged-installer:replaced-44515de
    operation: Update
    time: "2026-12-31T11:01:33Z"
  name: staged-installer.replaced-44515de.03b1c86d7890702b.0
  namespace: replaced-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWTXPbNhC992fsmVYiWXZS3jK202knzXis1plpRwcIXNGo8FUAZKLR8L9nFqAkyoEkxydRIIHdfe/tw25AM4VQgkMrGcfqYjq9Gl9VCEV84y3j9LrCJWtkgAK8aRxHD+W/0E5Ga6YkzAuoDG8U6kDrGzCL/5AHKDfArHhE54XRUEI7hgJWQldQwufd4QUoDKxigdGGY+l0XQHGiVrEg1LgcgxdcTQaswK/BdQU3I9W7/1ImDfDFG4aH4x6wFTRLS6FFoEyzWYkmbJ+9BymETfKsjAK6AN0BXiLnMqonWlsBtaD73uI6fselU9MWSjAysYxCSXEoPFcbizxsIOtggLahGzCvAcuFuj5E6oIp7GoP9z//ng52y1ZZyy6IIjDDXxlgUjbQFjHAEIHrNEB4d0v9WzSikfXYgVlcA0W4INxrMb0t5tnKbo6RdEpNA+o6nHJCKVCv3qm1R+k3BXbMic5FU0mp3KMgG7VyY00jYMSaodIQqHfIHQNJTyhlIa46rm8MXop6j8ZEZpJ3GOgjf5s8tmU37045aVxigUoIeA36l+JLZK0hF7+RLbS1DWVeegKPyKdS/byPL4vg8xoub4Q+qKdvC6Pl4MWzArJaBZfPq7+mY3H/ObtekDtDLlDAjPDa9r6GpymZ+zM+oOeuEUrzZpM95jAXIvubCZ7z/IokQfjyA0UC/zpE1ugjObALJlZ7P7eGlBZyQLGbwf2LY9v2VojNzowodEl30LdfnRGxWe+bZkHXA4ug12rdN28AKGi56RfH533Tcqs3Opin2sBrvf3WIfD/xv0yfC4baB8O7rqOrKurHlNr8+2Wa/cGbpWcLo1s63+k0xY4/qblJ6gnE4vqfIhQc8YyfXd9cm+WxDDB4L6wyzy+StRO+L6nKj3UgoDeRzhPUdjH2jI4zY21e/QB+bCvZGCr+kyxCTHLHfXv54cDiolPF2eDmvhg2N08eeGhEcmRcXIqb/g4smYVbL1Ju3I45W9gNLupHm2jf6ArcCv/YSUZqoxjVNcCtQhhSKtkr5JXvsBqe/Fc5R06QMo+946PcAMTpsdN4NVs0CnMWCcqLZ6H52a3Fwj48gYB8LfaDaKxVKp+wlxUD9NKBHguHbzcPfhrzso4O/7W3pIUtjPock2FLMe5rFPRIV3yyVyaiL4bDRCN891yLv39OKX7wEAAP//3zyqEgULAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:38Z"
  labels:
    staged-installer/blob: replaced-44515de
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
    manager: staged-installer:replaced-44515de
    operation: Update
    time: "2026-12-31T11:01:38Z"
  name: staged-installer.replaced-44515de.239a4eaba69e96c0.0
  namespace: replaced-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/9yVT28TMRDF73yMd16LOOskjW8IiRu30kNRD+P1OJh61yuvE4ii/e7I+dNEkApEe0Bc7dnZeTPv59khfmML/XmHxA56h0ffWWi8j53zq4/Uo0JHLQ89NQyNxH2ghq1QaiZnlo/X0Bg4Z9+tBowV+sQbH9dDSUi9v+M0+NhBYyNRwVKmctPEENcJGiasS6JVYi4poPGFQ4gl05VyWs70lCIxZR+7W9/ykKntoTGdTOdCTkUtb6XUE6nr+h4VAhkO+4qGTCu2wndDphA4vU0cmIar8sYKLXUl/oPnYId9q36V5PaXt9u+JDlE3hWph/M7WX7r9Klqp0/Sd2MFp8/Cd+P+4FKi0+fKnX6+9t04lo8P1Zau/hyqr8wu9pz2DYTGu74PW1TIvi0qrrZxfDjY4XLevzVI4iGuU8NnG8iJnKPC2herNUwzuplZ4YwhoVw9EcYsWChplhNa1ovFxKBoe7lHQ1ytisH+2KIuppYyNDJ/z8VEvOEADbY+s/2PDXoS/s8bsnoNHI9jLQhdEvS4NtzkIMq0UeESlk+9pVwerWdpmd/jgpaT8/4GFnmjnmCZ10o1xioxX7ilUExLYWpZC+OWS15YNVPKvRIssQtb4TuxmWIsShpKyR+XRTRfuckv2hcXLO5fSejDYqjwyFvoI2oVNlS2wxm5h/HNjwAAAP//MM24+rYGAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:38Z"
  labels:
    staged-installer/blob: replaced-44515de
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
    manager: staged-installer:replaced-44515de
    operation: Update
    time: "2026-12-31T11:01:38Z"
  name: staged-installer.replaced-44515de.39f86a65732d38db.0
  namespace: replaced-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/yzMsarCMBQG4P0+xj/nDkK7ZHX2CcThmPM3HBvTEmNBQt5dAs4ffA1BSjEq/LVhuz8YKnzDalnhcd7yYvEiOxyyPPnaJRAehXuSQP2fpvk0K38Mj7TFaDmiOyzGNBKVKnBY+RnOgwkOh6T3mKhWqei3/vcNAAD//+3RHKeMAAAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:38Z"
  labels:
    staged-installer/blob: replaced-44515de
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
    manager: staged-installer:replaced-44515de
    operation: Update
    time: "2026-12-31T11:01:38Z"
  name: staged-installer.replaced-44515de.e3bdaf51e6610cf0.0
  namespace: replaced-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  token: bWFkZS11cC0x
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    staged-installer/release: replaced-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:token: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:replaced-44515de
    operation: Apply
    time: "2026-12-31T11:01:33Z"
  name: token
  namespace: replaced-44515de
type: Opaque
---
apiVersion: batch/v1
kind: Job
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    staged-installer/release: replaced-44515de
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
    manager: staged-installer:replaced-44515de
    operation: Apply
    time: "2026-12-31T11:01:33Z"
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
    time: "2026-12-31T11:01:34Z"
  name: migrate
  namespace: replaced-44515de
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
  creationTimestamp: "2026-12-31T11:01:33Z"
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
    manager: staged-installer:replaced-44515de
    operation: Update
    time: "2026-12-31T11:01:38Z"
  name: staged-installer.replaced-44515de
  namespace: replaced-44515de-state
spec:
  acquireTime: "2026-12-31T11:01:38.211879Z"
  holderIdentity: host/pid-28550/TRFLEG
  leaseDurationSeconds: 14
  leaseTransitions: 1
  renewTime: "2026-12-31T11:01:38.353725Z"
---
apiVersion: replaced-44515de.compat.test/v1
kind: Lamp
metadata:
  creationTimestamp: "2026-12-31T11:01:36Z"
  labels:
    staged-installer/release: replaced-44515de
  managedFields:
  - apiVersion: replaced-44515de.compat.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:watts: {}
    manager: staged-installer:replaced-44515de
    operation: Apply
    time: "2026-12-31T11:01:36Z"
  name: desk
  namespace: replaced-44515de
watts: 1
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    staged-installer/release: replaced-44515de
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:webhooks:
        k:{"name":"config.replaced-44515de.compat.test"}:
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
    manager: staged-installer:replaced-44515de
    operation: Apply
    time: "2026-12-31T11:01:33Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.replaced-44515de.compat.test"}:
          f:clientConfig:
            f:caBundle: {}
    manager: webhook
    operation: Update
    time: "2026-12-31T11:01:33Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.replaced-44515de.compat.test"}:
          f:matchConditions:
            .: {}
            k:{"name":"staged-installer/gate"}:
              .: {}
              f:expression: {}
              f:name: {}
    manager: staged-installer-gate
    operation: Update
    time: "2026-12-31T11:01:38Z"
  name: replaced-44515de
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: CA-OF-THE-TEST
    service:
      name: server
      namespace: replaced-44515de
      port: 443
  failurePolicy: Fail
  matchConditions:
  - expression: '!((request.userInfo.username == "admin" && request.?options.?fieldManager.orValue('''')
      in ["staged-installer:replaced-44515de", "staged-installer-edits:replaced-44515de"]))'
    name: staged-installer/gate
  matchPolicy: Equivalent
  name: config.replaced-44515de.compat.test
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: replaced-44515de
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
