apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    kubernetes.io/metadata.name: refused-44515de
    staged-installer/release: refused-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:refused-44515de
    operation: Apply
    time: "2026-12-31T11:01:33Z"
  name: refused-44515de
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    kubernetes.io/metadata.name: refused-44515de-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: staged-installer:refused-44515de
    operation: Update
    time: "2026-12-31T11:01:33Z"
  name: refused-44515de-state
spec:
  finalizers:
  - kubernetes
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    staged-installer/release: refused-44515de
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
    manager: staged-installer:refused-44515de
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
  name: lamps.refused-44515de.compat.test
spec:
  conversion:
    strategy: None
  group: refused-44515de.compat.test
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
  release: refused-44515de
  revision: "1"
  source: v1.yaml
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:37Z"
  labels:
    staged-installer/summary: refused-44515de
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
    manager: staged-installer:refused-44515de
    operation: Update
    time: "2026-12-31T11:01:37Z"
  name: staged-installer.refused-44515de
  namespace: refused-44515de-state
---
apiVersion: v1
data:
  format: text
  level: info
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    staged-installer/release: refused-44515de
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
    manager: staged-installer:refused-44515de
    operation: Apply
    time: "2026-12-31T11:01:33Z"
  name: logging
  namespace: refused-44515de
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    staged-installer/release: refused-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:refused-44515de
    operation: Apply
    time: "2026-12-31T11:01:33Z"
  name: only-in-v1
  namespace: refused-44515de
---
apiVersion: v1
data:
  colour: green
  greeting: hello
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    staged-installer/release: refused-44515de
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
    manager: staged-installer:refused-44515de
    operation: Apply
    time: "2026-12-31T11:01:39Z"
  name: settings
  namespace: refused-44515de
---
apiVersion: v1
data:
  inventory.json.gz: H4sIAAAAAAAA/6yUQY/TPhDF7/+P4XO3iuPYsXP97wkBB1aCA+IwtsdZq40d2U7FCu13R6ElzdJVqYBzIr95895vPn8jOx8s6cj/MTjfv4ORbEiAAfMIBklHEropo71rGk65xdNX0pF97HsferIh1veYC+mIYWBrMFIYURnuGHne/Pn7Meyf7ny4O9C1BFYNdUqLxijZGnT/RqImGzJisLOfrqQJ/2bwjKX40Of12HVtmeVWOataaWp4Ta9PcRpJR2D0+LVgyD6GvN3JvPWRbJacplzi8AFznJLBe3Q++OJjWAUDw5i3v+S2NXEYoWzLnNQqMqYrCUw3GiV1jtEf+zxPMs4uTg25x3EfnwYM8wM3VSRjOmBay1GBQholjG5VA0xe24OGYh7P8m+ivlV38H2CMnd1qaZqrAbE1raKcsHlC5/Xd3Wy/xaGm9mwmHcv4te1Mk0NNTUWgNkrdXu/sHdc8qsILrZAUcethVZxLq2o1jg8oEl4c1Yl7nAu0fK0MLwG1jQV1AiOqyszP2A6ePPzNvz2clzWQjiFsqqQctlSIY9ULy20g88zDAl7n0uCue4XXHyEvbcwg/cJ9WOMu+NBm46/n+m4vGeLY9aCFJpJ1QJTvJLk+ct/3wMAAP//4thqISEFAAA=
  record.json: eyJmb3JtYXQiOjEsIm5hbWUiOiJyZWZ1c2VkLTQ0NTE1ZGUiLCJyZXZpc2lvbnMiOlt7Im51bWJlciI6MSwiZGlnZXN0IjoiZmFiYzNhNTgzOWE0MGI0ZWU4ZjQ5MzQ5YTkwM2FlOGYxNmQ1ZjUxMTM3MmEwNDUzYjY0YTQ4NWJiMTg0ZDQ1OCIsImlucHV0IjoiYzA2NjYzNzI1MGZhNzkzY2YyOGJlZWEyYWQzZjI0ODcyN2UwYTdmMmE3ZmE3MmEyZjNkZDA2MzY2N2E5OTI3ZiIsInNvdXJjZXMiOlsidjEueWFtbCJdLCJvYmplY3RzIjoxMSwib3V0Y29tZSI6eyJzdGF0dXMiOiJzdWNjZWVkZWQiLCJ0aW1lIjoiMjAyNi0xMi0zMVQxMTowMTozNloifSwiY29udGVudCI6eyJzaGEyNTYiOiI1M2JmMjE3MmE1MWQ5YWIwYTUzOTNhMWI4ZDAzNWVlNDY5N2IzNGU2YzQ1NTczNTJjMzMzMjQzYWZhYWVhMzJhIiwicGFydHMiOjF9fSx7Im51bWJlciI6MiwiZGlnZXN0IjoiMGIxNGU1YTNhMWYxMGUwNmI2ZmJiYTczMzYxY2MwOWI5MTMzNGViMWRiMDRjNDg3OWJhY2I2ZmJhNmU0ODQ2ZiIsImlucHV0IjoiYTY4ZjkwYjY2MmQ2YzNhZTAzNzY5MjZhM2ViZGViYmU2YWI0ZmNmZWJhYWRkNWJkNTMzMTE1NTkyM2RjYTA5MiIsInNvdXJjZXMiOlsidjIueWFtbCJdLCJvYmplY3RzIjoxMSwib3V0Y29tZSI6eyJzdGF0dXMiOiJydW5uaW5nIiwidGltZSI6IjIwMjYtMTItMzFUMTE6MDE6MzhaIn0sImNvbnRlbnQiOnsic2hhMjU2IjoiZjQ4Zjg1ODkyZDM2MDRiNjNlNDZmYmE4YTJlY2MwMTRmOGRmNzA4YjVhMTc5NDI0M2I5NDE0Y2MyM2YxOTAyYiIsInBhcnRzIjoxfX1dLCJjdXJyZW50IjoxLCJvdXRjb21lIjp7InN0YXR1cyI6InJ1bm5pbmciLCJ0aW1lIjoiMjAyNi0xMi0zMVQxMTowMTozOFoifSwiam91cm5hbCI6eyJzaGEyNTYiOiJjOTgwMzQwNTJjZTMwZTY5M2I4MWM0NzYyNDc4YzY1NzQ1ZGVmNmUwZGVkZTlkZDlmNzExZDcxZWI3NjhhMzBlIiwicGFydHMiOjF9fQ==
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    staged-installer/record: refused-44515de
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
    manager: staged-installer:refused-44515de
    operation: Update
    time: "2026-12-31T11:01:38Z"
  name: staged-installer.refused-44515de
  namespace: refused-44515de-state
type: staged-installer/record
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWTXPbNhC992fsmVaiWHZS3jK202knzXis1plpRwcIXNKo8FUAZKzR8L93FqAsyoE+0pMokMDuvvf2YTegmUIowWHdeqwuZrOr6VWFUMQX3jJObyusWSsDFOBN6zh6KP+GbjpZMyVhUUBleKtQB1rfgFn+gzxAuQFmxSM6L4yGEropFLASuoISvrwcXoDCwCoWGG04kE3fF2CcaEQ6J8Ytp9AXB4MxK/A5oKbYfrL64CfCvBlncNP6YNQDpoJusRZaBEo0m5BkyvrJK5Am3CjLwiSgD9AX4C1yKqJxprXfY7r3+YAvfT5A8pkpCwVY2TomoYQYMh7LjSUSXjCroIAuwZoAH1CL5Xn+hCpiaSzqj/e/Pl7OX5asMxZdEETgBr6xQIxtIKxjAKEDNuiA0B6WBippxaPrsIIyuBYL8ME41mD62y+yBF0dI+gIlns8DbBkRFKhX73S6WsV98W2yGlOQe/eHcswwrkVJjfStA5KWMqWuqNxiEHoBkp4QikNETUQeWN0LZrfGbGZSdtjoI3+VOrZhN+fnXBtnGIBSgj4TI0rsUOSldD1DyQrTdNQlft28B3MuVwvT4N7HmBGy/WF0BeRj7ErnZfG+ZAFs0IymOXXT6u/5tMpv3n7POJ1jtwhQZkhNW39H+nNTriY9XvdcItWmjVZ7SFxuQ7dqUR2VuVRIg/GkQsoFvjTZ7ZEGU2BWfKw2PWDJaCykgWM3448Wx7esnVEbnRgQqNLfoW6++SMis982y0PWI9ugJcu6ftFAUJFr0m/Phrum5RZuRXFLtcC3ODqsQ6H/7bok9Fx20L5dnLV92RZWdOaXZ9ssUG2c3Sd4GQG2S7/MSKsccPtSU9QzmaXVPiYn1eE5Hru+mjPLYngPTn9Zpb59JVoHFF9QtE7IYWROA6wniNxiDNmcRuaynfoA3Ph3kjB13QFYhJjlrnrn48OBJUSnq5Mh43wwTG67HODwSOTomJk0V9x+WTMKvl5m3bk4crdO2lzEjzbBn/ATuC3YSYapigaoLgUqEOKREIlcZO2diPR0IinLWYYBlJfHR1ZRmfND/vAql2i0xgwjlBbqU+OTGqulXFCjPPfLzQMxUqpzt1AOCqeZpIIbly7ebj7+McdFPDn/S09JBnsxs5UmGLWwyK2iKjwrq6RU//AF6MR+kWuOd5/oBc//RcAAP//i6DG5/MKAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    staged-installer/blob: refused-44515de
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
    manager: staged-installer:refused-44515de
    operation: Update
    time: "2026-12-31T11:01:33Z"
  name: staged-installer.refused-44515de.53bf2172a51d9ab0.0
  namespace: refused-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/6SSQY/TMBCF7/yMd45FnWZLOzeExI1b1QNoD24yLhaObdlOURX5vyOnLF3RIg579Uxe3vfmzfA/eQB9mxFZg2b8MG4A4ZN32py+qIAGTo2cguoZVLemxIPouif5NPDvKQiJczbulFAahMhn46dU9VQwB47JeAfCWaLBoLKqk95bP0UQjnaqQqfIXCVA+M7W+qr0wM3IWf2RiKyy8W5vRk5ZjQGEdtVuhGzFWu6lpJWk9forGlh1ZLs4SlmdeBDGpays5fg+smWVHtGVBqNydf2zYTukJah7Ir0M95dQNa6bh0p6fT/I+ldNL6Y1vZDPpYGmG/dclofXhJpuxjX92/pcSv346raG+vcq3V/OB45LfCB8DMFe0CCbsUI8DLE8X7vw+tr/a0fk5KfY860DcrXeocFkas3avmu77YeN4H6nRNcPWmyPGxbtcccd98y71RaV7M399M5ehHHi3KKU5/LuVwAAAP//bOaT+PoCAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:38Z"
  labels:
    staged-installer/blob: refused-44515de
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
    manager: staged-installer:refused-44515de
    operation: Update
    time: "2026-12-31T11:01:38Z"
  name: staged-installer.refused-44515de.c98034052ce30e69.0
  namespace: refused-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWT3PbthO9/z7GnmklkmUnP94yttNpJ814rNaZaUcHCFzSqPCvAMhEo+F37yxAWZQDSU5OokACu/ve24fdgmYKoQSHdeuxupjPr6ZXFUIRX3jLOL2tsGatDFCAN63j6KH8G7rZZMOUhGUBleGtQh1ofQtm9Q/yAOUWmBWP6LwwGkroplDAWugKSvj8fHgBCgOrWGC04Ug2fV+AcaIR8ZwUt5xCXxwNxqzAbwE1xfaT9Xs/EebNOIOb1gejHjAVdIu10CJQotmEJFPWT16ANOFGWRYmAX2AvgBvkVMRjTOt/R7Tg88HfOnzAZJPTFkowMrWMQklxJDxWG4skfCMWQUFdAnWBPiAWizP8ydUEUtjUX+4//XxcvG8ZJ2x6IIgArfwlQVibAthEwMIHbBBB4T2sDRQSSseXYcVlMG1WIAPxrEG099+mSXo6hRBJ7A84GmAJSOSCv36hU5fqrgvdkXOcgqazU5lGOHcCZMbaVoHJTQOkURCv0HoBkp4QikNMTUweWN0LZrfGdGZydtjoI3+XO7ZjN+9OuPaOMUClBDwG3WuxA5JV0LXP5CsNE1DVR76wXc453K9PI/u6wAzWm4uhL7oZj+VxushC2aN5DCrLx/Xfy2mU37zdjPidYHcIUGZITVt/QmU5mdszPqDdrhFK82GvPaYuFyH7lwie6/yKJEH48gGFAv86RNboYyuwCyZWGz7wRNQWckCxm9Hpi2Pb9lZIjc6MKHRJcNC3X10RsVnvuuWB6xHV8Bzl/T9sgChotmkXx8d903KrNyJYp9rAW6w9ViHw39b9MnpuG2hfDu56nvyrKxrza/Pttgg2wW6TnC6K7Nd/mNEWOOG65OeoJzPL6nwMT8vCMn13PXJnlsRwQdy+s2s8ukr0Tii+oyi90IKI3EcYT1H4hBnzOIuNJXv0Afmwr2Rgm/oDsQkxixz1/8/ORFUSni6Mx02wgfH6LbPTQaPTIqKkUV/wdWTMevk523akYcrd/GkzUnwbBf8ATuBX4ehKI1RU5qguBSoQ4pEQiVxk7b2M9HQiOctZpgGUl+dnFlGZy2O+8C6XaHTGDDOUDupT06Maq6VcUSMA+AvNA3FSqnO/UQ4Kp6GkghuXLt5uPvwxx0U8Of9LT0kGeznzlSYYtbDMraIqPCurpFT/8BnoxH6Za453r2nF//7LwAA//8wJ5RN9AoAAA==
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:38Z"
  labels:
    staged-installer/blob: refused-44515de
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
    manager: staged-installer:refused-44515de
    operation: Update
    time: "2026-12-31T11:01:38Z"
  name: staged-installer.refused-44515de.f48f85892d3604b6.0
  namespace: refused-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  token: bWFkZS11cC0x
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    staged-installer/release: refused-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:token: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:refused-44515de
    operation: Apply
    time: "2026-12-31T11:01:33Z"
  name: token
  namespace: refused-44515de
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  creationTimestamp: "2026-12-31T11:01:33Z"
  labels:
    staged-installer/release: refused-44515de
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
    manager: staged-installer:refused-44515de
    operation: Apply
    time: "2026-12-31T11:01:33Z"
  name: server
  namespace: refused-44515de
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
  creationTimestamp: "2026-12-31T11:01:34Z"
  labels:
    staged-installer/release: refused-44515de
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
    manager: staged-installer:refused-44515de
    operation: Apply
    time: "2026-12-31T11:01:34Z"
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
    time: "2026-12-31T11:01:34Z"
  name: server
  namespace: refused-44515de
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
  creationTimestamp: "2026-12-31T11:01:34Z"
  labels:
    staged-installer/release: refused-44515de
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
    manager: staged-installer:refused-44515de
    operation: Apply
    time: "2026-12-31T11:01:34Z"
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
    time: "2026-12-31T11:01:35Z"
  name: migrate
  namespace: refused-44515de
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
    manager: staged-installer:refused-44515de
    operation: Update
    time: "2026-12-31T11:01:38Z"
  name: staged-installer.refused-44515de
  namespace: refused-44515de-state
spec:
  acquireTime: "2026-12-31T11:01:38.505757Z"
  holderIdentity: host/pid-28570/EWS3R4
  leaseDurationSeconds: 14
  leaseTransitions: 1
  renewTime: "2026-12-31T11:01:38.578384Z"
---
apiVersion: refused-44515de.compat.test/v1
kind: Lamp
metadata:
  creationTimestamp: "2026-12-31T11:01:36Z"
  labels:
    staged-installer/release: refused-44515de
  managedFields:
  - apiVersion: refused-44515de.compat.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:watts: {}
    manager: staged-installer:refused-44515de
    operation: Apply
    time: "2026-12-31T11:01:36Z"
  name: desk
  namespace: refused-44515de
watts: 1
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  creationTimestamp: "2026-12-31T11:01:34Z"
  labels:
    staged-installer/release: refused-44515de
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:webhooks:
        k:{"name":"config.refused-44515de.compat.test"}:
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
    manager: staged-installer:refused-44515de
    operation: Apply
    time: "2026-12-31T11:01:34Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.refused-44515de.compat.test"}:
          f:clientConfig:
            f:caBundle: {}
    manager: webhook
    operation: Update
    time: "2026-12-31T11:01:34Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.refused-44515de.compat.test"}:
          f:matchConditions:
            .: {}
            k:{"name":"staged-installer/gate"}:
              .: {}
              f:expression: {}
              f:name: {}
    manager: staged-installer-gate
    operation: Update
    time: "2026-12-31T11:01:38Z"
  name: refused-44515de
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: CA-OF-THE-TEST
    service:
      name: server
      namespace: refused-44515de
      port: 443
  failurePolicy: Fail
  matchConditions:
  - expression: '!((request.userInfo.username == "admin" && request.?options.?fieldManager.orValue('''')
      in ["staged-installer:refused-44515de", "staged-installer-edits:refused-44515de"]))'
    name: staged-installer/gate
  matchPolicy: Equivalent
  name: config.refused-44515de.compat.test
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: refused-44515de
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
