apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    kubernetes.io/metadata.name: refused-3572af6
    staged-installer/release: refused-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:refused-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
  name: refused-3572af6
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T08:39:03Z"
  labels:
    kubernetes.io/metadata.name: refused-3572af6-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: staged-installer:refused-3572af6
    operation: Update
    time: "2026-12-26T08:39:03Z"
  name: refused-3572af6-state
spec:
  finalizers:
  - kubernetes
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    staged-installer/release: refused-3572af6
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
    manager: staged-installer:refused-3572af6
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
    time: "2026-12-26T08:39:08Z"
  name: lamps.refused-3572af6.compat.test
spec:
  conversion:
    strategy: None
  group: refused-3572af6.compat.test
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
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    staged-installer/release: refused-3572af6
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
    manager: staged-installer:refused-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
  name: logging
  namespace: refused-3572af6
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    staged-installer/release: refused-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:refused-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
  name: only-in-v1
  namespace: refused-3572af6
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:34Z"
  labels:
    staged-installer/release: refused-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:refused-3572af6
    operation: Apply
    time: "2026-12-26T08:39:34Z"
  name: only-in-v2
  namespace: refused-3572af6
---
apiVersion: v1
data:
  colour: green
  greeting: hello
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: refused-3572af6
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
    manager: staged-installer:refused-3572af6
    operation: Apply
    time: "2026-12-26T08:39:35Z"
  name: settings
  namespace: refused-3572af6
---
apiVersion: v1
data:
  inventory.json.gz: H4sIAAAAAAAA/6yUT4/TMBTE73wMn7uVYydx3Ct7QsCBleCAOPjPOGu1sSPbWbFC+91RaNWmbFVVC+dEnvdm5ve+/yJbHyzZkPcxON9/UiNZkaAG5FEZkA1JcFOGveONYMq1h69kQ3ax733oyYpY3yMXsiFKcuNsBcW7WtR1R15Wb38/ht3znQ93T9VSQrZto4UWVBpHtRX/R4KRFRkR7LzPpqQJ/zJ4Rik+9PlsbCiqK0gJU/OqUZf0+hSncXZx9PhZELKPIa+3XV77SFbHnKZc4vAFOU7J4B7OB198DItg1DDm9V+5rU0cRlXWZU5qEZmjirGawTZaSNnqP36eJhnnLQ4Nuce4i88DwvzATRXJSE9ISzkuqwqNbCkXAOP8mg9aFfN4kv8Q9a26g++TKlgKd1UjHBe1gZLUOHa253WvDut/VMPNbFjk7VJdaEMbKdtaOy4cuxj/Qebzkb29yRcRPBJXOaDjnQEE6xjUEocHmISbsypxi7lEx6cNYKztnIWshdXXEHlAevJm9vvNtZA1rRtWq0pUtKXnLbSDzzMMCb3PJam57q+4+Kp23qoZvG/QjzFu9wdt2v9+ouP1PTudL8qtE5axilvRgpKXH+9+BwAA///IbplCIQUAAA==
  record.json: eyJmb3JtYXQiOjEsIm5hbWUiOiJyZWZ1c2VkLTM1NzJhZjYiLCJyZXZpc2lvbnMiOlt7Im51bWJlciI6MSwiZGlnZXN0IjoiMTA1YjBhN2Y3NjAwMDBlMThhNzMxYzI5MTNlZGI1YzVhNjc1MjZhM2YyYWMyZmQwMzYzNzEzYWNiYmRkNzRlOSIsInNvdXJjZXMiOlsidjEueWFtbCJdLCJvYmplY3RzIjoxMSwib3V0Y29tZSI6eyJzdGF0dXMiOiJzdWNjZWVkZWQiLCJ0aW1lIjoiMjAyNi0xMi0yNlQwODozOToxOFoifSwiY29udGVudCI6eyJzaGEyNTYiOiJkZjc2ODhiMDcxNDczOTI3ODRlNTkwMmE5YTlhNGQ4MGFlN2VmZTdiYjFmMDhkMTRlNzRhMzAzNmNkOTY2NjQ3IiwicGFydHMiOjF9fSx7Im51bWJlciI6MiwiZGlnZXN0IjoiMDUwNTI4OGMxZDQwMzgxYmFiZjEzZDk0MTMzNWYzNzcxYzYyNjkzNjY5MzdmMjRjYzBhYTQ0ZWM5NzE4YTgyYiIsInNvdXJjZXMiOlsidjIueWFtbCJdLCJvYmplY3RzIjoxMSwib3V0Y29tZSI6eyJzdGF0dXMiOiJydW5uaW5nIiwidGltZSI6IjIwMjYtMTItMjZUMDg6Mzk6MjlaIn0sImNvbnRlbnQiOnsic2hhMjU2IjoiMmVmMDFhMTVhNWZmYzAwN2Y3YWUyYmIxZTAzMmVkODg3ZGY1MTFhMjQ5Nzk5N2JiNDAxZDM2OTU2ZTg0OTIxMSIsInBhcnRzIjoxfX1dLCJjdXJyZW50IjoxLCJvdXRjb21lIjp7InN0YXR1cyI6InJ1bm5pbmciLCJ0aW1lIjoiMjAyNi0xMi0yNlQwODozOTozMFoifSwiam91cm5hbCI6eyJzaGEyNTYiOiJmOTQ2YjA5YTY4ODAzMGE5MGQ4YzQ2MzVlMTNjYTEyNGUzMjQyM2NlNWIyYThjZTlmNmI2NmQ3YjQwYjM4YmVhIiwicGFydHMiOjF9fQ==
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/record: refused-3572af6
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
    manager: staged-installer:refused-3572af6
    operation: Update
    time: "2026-12-26T08:39:33Z"
  name: staged-installer.refused-3572af6
  namespace: refused-3572af6-state
type: staged-installer/record
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/6xWTXPbNhC992fsmVYi+SvlLWM7nXbSjMdqnZl2dIDAJY0KXwVAJhoN/3tnAcqiHEhyMzmJAgns7ntvH3YDmimEEhzWrcfq7PzyesbqKyjiC28Zp7cV1qyVAQrwpnUcPZR/QzebrJmSsCigMrxVqAOtb8As/0EeoNwAs+IRnRdGQwndFApYCV1BCZ+eDy9AYWAVC4w2HMim7wswTjQinpPillPoi4PBmBX4NaCm2H6yeucnwrwZZ3DT+mDUA6aCbrEWWgRKNJuQZMr6yQuQJtwoy8IkoA/QF+Atciqicaa132K69/mAL30+QPKRKQsFWNk6JqGEGDIey40lEp4xq6CALsGaAB9Qi+V5/oQqYmks6vf3vz6ez5+XrDMWXRBE4Aa+sECMbSCsYwChAzbogNAelgYqacWj67CCMrgWC/DBONZg+tsvsgRdHiPoCJZ7PA2wZERSoV+90OlLFffFtshZTkGz2bEMI5xbYXIjTeughMYhkkjoNwjdQAlPKKUhpgYmb4yuRfM7IzozeXsMtNGfyj2b8fWrM66NUyxACQG/UudK7JB0JXT9P5KVpmmoyn0/+AbnXK7np9F9HWBGy/WZ0Gfd7LvSeD1kwayQHGb5+cPqr/l0ym/erke8zpE7JCgzpKat34HSxQkbs36vHW7RSrMmrz0kLtehO5XIzqs8SuTBOLIBxQJ/+siWKKMrMEsmFtt+8ARUVrKA8duRacvDW7aWyI0OTGh0ybBQdx+cUfGZb7vlAevRFfDcJX2/KECoaDbp10fHfZMyK7ei2OVagBtsPdbh8N8WfXI6blso304u+548K+taF1cnW2yQ7RxdJzj+GCKsccP1SU9QXlycU+Fjfl4Qkuu5q6M9tySC9+T0m1nm01eicUT1CUXvhBRG4jjAeo7EIc6YxW1oKt+hD8yFeyMFX9MdiEmMWeaufj46EVRKeLozHTbCB8fots9NBo9MioqRRX/G5ZMxq+TnbdqRhyt38aTNSfBsG/wBO4FfhqEojVFTmqC4FKhDikRCJXGTtnYz0dCIpy1mmAZSXx2dWUZnzQ/7wKpdotMYMM5Q28afHBnVXCvjiBgHwF9oGoqVUp27iXBUPA0lEdy4dvNw9/6POyjgz/tbekgy2M2dqTDFrIdFbBFR4V1dI6f+gU9GI/SLXHNcv6MXP/0XAAD//+gBcQL0CgAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:30Z"
  labels:
    staged-installer/blob: refused-3572af6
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
    manager: staged-installer:refused-3572af6
    operation: Update
    time: "2026-12-26T08:39:30Z"
  name: staged-installer.refused-3572af6.2ef01a15a5ffc007.0
  namespace: refused-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWTXPbNhC992fsmVYif6a8ZWyn006a8VitM9OODhC4pFHhqwDIWKPhf+8sQFmUA32kJ1Eggd197+3DrkEzhVCCw7r1WJ1dXN2cs/oaivjCW8bpbYU1a2WAArxpHUcP5d/QTScrpiTMC6gMbxXqQOtrMIt/kAco18CseELnhdFQQjeFApZCV1DCl9fDC1AYWMUCow17sun7AowTjUjnxLjlFPpibzBmBb4E1BTbT5Yf/ESYd+MMblsfjHrEVNAd1kKLQIlmE5JMWT95A9KEG2VZmAT0AfoCvEVORTTOtPZ7THc+H/ClzwdIPjNloQArW8cklBBDxmO5sUTCK2YVFNAlWBPgA2qxPM+fUUUsjUX98eHXp4vZ65J1xqILgghcwzcWiLE1hFUMIHTABh0Q2sPSQCWteHQdVlAG12IBPhjHGkx/+3mWoKtDBB3AcoenAZaMSCr0yzc6favivtgUOc0p6Pz8UIYRzo0wuZGmdVDCQrYIBTQOMQjdQAnPKKUhogYib42uRfM7IzYzaXsMtNEfSz2b8M3JCdfGKRaghIAv1LgSOyRZCV3/QLLSNA1VuWsH38Gcy/XiOLinAWa0XJ0JfRb5GLvSaWmcDlkwSySDWXz9tPxrNp3y2/cvI15nyB0SlBlS09b/kd7lERezfqcb7tBKsyKr3Scu16E7lsjWqjxK5ME4cgHFAn/+zBYooykwSx4Wu36wBFRWsoDx25Fny/1bNo7IjQ5MaHTJr1B3n5xR8ZlvuuUR69EN8NolfT8vQKjoNenXR8N9lzIrN6LY5lqAG1w91uHw3xZ9MjpuWyjfT676niwra1qX10dbbJDtDF0nOJlBtst/jAhr3HB70hOUl5cXVPiYnzeE5Hru+mDPLYjgHTn9Zhb59JVoHFF9RNFbIYWROPawniNxiDNmcROaynfoA3PhwUjBV3QFYhJjlrnrnw8OBJUSnq5Mh43wwTG67HODwROTomJk0V9x8WzMMvl5m3bk4crdO2lzEjzbBH/ETuC3YSYapigaoLgUqEOKREIlcZO2tiPR0IjHLWYYBlJfHRxZRmfN9vvAsl2g0xgwjlAbqU8OTGqulXFCjPPfLzQMxUqpzu1AOCqeZpIIbly7fbz/+Mc9FPDnwx09JBlsx85UmGLWwzy2iKjwvq6RU//AF6MR+nmuOW4+0Iuf/gsAAP//xKq43/MKAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:04Z"
  labels:
    staged-installer/blob: refused-3572af6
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
    manager: staged-installer:refused-3572af6
    operation: Update
    time: "2026-12-26T08:39:04Z"
  name: staged-installer.refused-3572af6.df7688b071473927.0
  namespace: refused-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/6SST4/TMBDF73yMd7ZFk/Tfzg0hceNW9QDag9OMi4VjW7ZTVEX+7sgpS1dsEQeunsnL+715M/wPHkBfZ0TWoBnfjRtA+OidNufPKkDAqZFTUCcG1a0p8SC7za5VevtrCkLinI07JxSBEPli/JSqngrmyDEZ70C4NBAYVFZ1cvLWTxGE3k4MgXNkrhIgfGNrfVV64GbkrH5LRFbZeHcwI6esxgBCu2q3smlluz2s9tQ90Wr3BQJW9WwXRymrMw/SuJSVtRzfR7as0iO6IjAqV9c/GbZDWoJ6S6SX4eEaqsZt81hJb+/Hpv5V04tpTS/kcxHQdOeey/LwmlDT3bimv1ufS6kf39zWUP9cpbeX84HjEh8IH0KwVwhkM1aIhyGW51sXXl/7X+2InPwUT3zvQLfaQ2AytWXdet90+tTI9aZVcr1td7Jn1csN8+6p6fr9+mmDCvbf9fTOXqVx8tKilOfy7mcAAAD///WzM935AgAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:32Z"
  labels:
    staged-installer/blob: refused-3572af6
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
    manager: staged-installer:refused-3572af6
    operation: Update
    time: "2026-12-26T08:39:32Z"
  name: staged-installer.refused-3572af6.f946b09a688030a9.0
  namespace: refused-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  token: bWFkZS11cC0x
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    staged-installer/release: refused-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:token: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:refused-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
  name: token
  namespace: refused-3572af6
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: refused-3572af6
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
    manager: staged-installer:refused-3572af6
    operation: Apply
    time: "2026-12-26T08:39:07Z"
  name: server
  namespace: refused-3572af6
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
    staged-installer/release: refused-3572af6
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
    manager: staged-installer:refused-3572af6
    operation: Apply
    time: "2026-12-26T08:39:10Z"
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
  namespace: refused-3572af6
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
  creationTimestamp: "2026-12-26T08:39:10Z"
  labels:
    staged-installer/release: refused-3572af6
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
    manager: staged-installer:refused-3572af6
    operation: Apply
    time: "2026-12-26T08:39:10Z"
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
  namespace: refused-3572af6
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
    manager: staged-installer:refused-3572af6
    operation: Update
    time: "2026-12-26T08:39:34Z"
  name: staged-installer.refused-3572af6
  namespace: refused-3572af6-state
spec:
  acquireTime: "2026-12-26T08:39:28.623861Z"
  holderIdentity: host/pid-21204/W6RF6F
  leaseDurationSeconds: 14
  leaseTransitions: 1
  renewTime: "2026-12-26T08:39:34.345472Z"
---
apiVersion: refused-3572af6.compat.test/v1
kind: Lamp
metadata:
  creationTimestamp: "2026-12-26T08:39:17Z"
  labels:
    staged-installer/release: refused-3572af6
  managedFields:
  - apiVersion: refused-3572af6.compat.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:watts: {}
    manager: staged-installer:refused-3572af6
    operation: Apply
    time: "2026-12-26T08:39:17Z"
  name: desk
  namespace: refused-3572af6
watts: 1
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: refused-3572af6
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:webhooks:
        k:{"name":"config.refused-3572af6.compat.test"}:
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
    manager: staged-installer:refused-3572af6
    operation: Apply
    time: "2026-12-26T08:39:07Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.refused-3572af6.compat.test"}:
          f:clientConfig:
            f:caBundle: {}
    manager: webhook
    operation: Update
    time: "2026-12-26T08:39:08Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.refused-3572af6.compat.test"}:
          f:matchConditions:
            .: {}
            k:{"name":"staged-installer/gate"}:
              .: {}
              f:expression: {}
              f:name: {}
    manager: staged-installer-gate
    operation: Update
    time: "2026-12-26T08:39:31Z"
  name: refused-3572af6
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: CA-OF-THE-TEST
    service:
      name: server
      namespace: refused-3572af6
      port: 443
  failurePolicy: Fail
  matchConditions:
  - expression: '!((request.userInfo.username == "admin" && request.?options.?fieldManager.orValue('''')
      in ["staged-installer:refused-3572af6", "staged-installer-edits:refused-3572af6"]))'
    name: staged-installer/gate
  matchPolicy: Equivalent
  name: config.refused-3572af6.compat.test
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: refused-3572af6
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
