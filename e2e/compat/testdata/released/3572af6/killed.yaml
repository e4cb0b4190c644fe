apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    kubernetes.io/metadata.name: killed-3572af6
    staged-installer/release: killed-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:killed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:05Z"
  name: killed-3572af6
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T08:39:03Z"
  labels:
    kubernetes.io/metadata.name: killed-3572af6-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: staged-installer:killed-3572af6
    operation: Update
    time: "2026-12-26T08:39:03Z"
  name: killed-3572af6-state
spec:
  finalizers:
  - kubernetes
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/release: killed-3572af6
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
    manager: staged-installer:killed-3572af6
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
    time: "2026-12-26T08:39:07Z"
  name: lamps.killed-3572af6.compat.test
spec:
  conversion:
    strategy: None
  group: killed-3572af6.compat.test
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
    staged-installer/release: killed-3572af6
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
    manager: staged-installer:killed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
  name: logging
  namespace: killed-3572af6
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    staged-installer/release: killed-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:killed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
  name: only-in-v1
  namespace: killed-3572af6
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:28Z"
  labels:
    staged-installer/release: killed-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:killed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:28Z"
  name: only-in-v2
  namespace: killed-3572af6
---
apiVersion: v1
data:
  colour: blue
  greeting: hello
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    staged-installer/release: killed-3572af6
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
    manager: staged-installer:killed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
  name: settings
  namespace: killed-3572af6
---
apiVersion: v1
data:
  inventory.json.gz: H4sIAAAAAAAA/6xUzY7TMBC+8xg+d6vEjp2fK3tCwIGV4IA4jMfjrJXEjmK3YoV4d2Ra2lRdVtXCOdF8//76gw3OG9axt8Fb13+AmW2Yh4niDEisY4MbRzJ3QtYcrDp+ZB0bQ98737MNM66nmFjHKlMbSY1EKVu0yrCfm1efD358unP+bl+uEbAWyEUpJbaSoOL/BYGzDZvJm6ymS8uO/oF2pJSc7+OadNE0hldoKisUkmieg+uXsJtZx2B29D2Rjy74uB2auHWBbU4Z7WIK0yeKYbcg3ZN13iUX/CoVmOa4vcxsi2GaIW1TTmkVV6kslXWludAorFC/zTwTmbOIYznuaR7D00Q+H7ilHZGWPS1rNGgEL7SQuuBg2zLHemX6H3ANCR/P6O+CvhF2cv0Cida4bYnaIgdQspZSFxcqXzTqqP09TLduwlAc1thEDRrbIrSgWyiyir8V7eNpcgeDn1veaWgGOLeiVaS5wkrhegYPhAvdGlMKA+X2nC43VIE2uq5KbklULzF+oGXvMHv9ukIIpawooeVWVLWW8rJ+ZnIxj2Ch3sW0QK751R4+w+gM5MF9If0YwnB4xHaH38+ruHrDTnpVXZNsuGi5LbTJTn578ysAAP///H39LxQFAAA=
  record.json: eyJmb3JtYXQiOjEsIm5hbWUiOiJraWxsZWQtMzU3MmFmNiIsInJldmlzaW9ucyI6W3sibnVtYmVyIjoxLCJkaWdlc3QiOiJjZGMzZjM4YjBkMzVkNjFlMzM3YzJmMTJhMDI2NTM0MjMyMWMzODVjMmFkZTViMDc2NjA1NDY4MzkyMWE1OTIwIiwic291cmNlcyI6WyJ2MS55YW1sIl0sIm9iamVjdHMiOjExLCJvdXRjb21lIjp7InN0YXR1cyI6InN1Y2NlZWRlZCIsInRpbWUiOiIyMDI2LTEyLTI2VDA4OjM5OjE4WiJ9LCJjb250ZW50Ijp7InNoYTI1NiI6ImU3ZTNhNDA0YzI4OTg5NDEyZDE2YjhmNTk0YzVhYWUwYWZmMzAwNzlhYWQzNDg4MDc3ODk4ZGQ5ZmUxNTlmZDgiLCJwYXJ0cyI6MX19LHsibnVtYmVyIjoyLCJkaWdlc3QiOiI0YTM5MmYxMmZmYmRjY2IzMGY3NGViMmY3ZTY1ZWQ0ZmM2YWQwYjUxYzI1MDg5NjNjN2Q3ZTBhMTYwOTQzY2FjIiwic291cmNlcyI6WyJ2Mi55YW1sIl0sIm9iamVjdHMiOjExLCJvdXRjb21lIjp7InN0YXR1cyI6InJ1bm5pbmciLCJ0aW1lIjoiMjAyNi0xMi0yNlQwODozOToyN1oifSwiY29udGVudCI6eyJzaGEyNTYiOiJhNjU2Y2JlNzZlYmVhYTk3YzI0MGM4OGZhODRkZjQ3YzgyMWY1MGUwYjM3MzViYjE0ZjM5ODAxZGEzZTEyYjk0IiwicGFydHMiOjF9fV0sImN1cnJlbnQiOjEsIm91dGNvbWUiOnsic3RhdHVzIjoicnVubmluZyIsInRpbWUiOiIyMDI2LTEyLTI2VDA4OjM5OjI4WiJ9fQ==
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/record: killed-3572af6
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
    manager: staged-installer:killed-3572af6
    operation: Update
    time: "2026-12-26T08:39:28Z"
  name: staged-installer.killed-3572af6
  namespace: killed-3572af6-state
type: staged-installer/record
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/6xWTW/jNhC992fMWfGuna+tboskW7TYLoK4zQItfKCpscKaXyUp7RqG/nsxpBTLKW0nRU+WKZEz896bx9mCZgqhhLWQEquz88vrGVtdQRHXvWWcXla4Yo0MUIA3jePoofwT2tlkw5SERQGV4Y1CHWh9C2b5F/IA5RaYFY/ovDAaSminUMBa6ApK+PJ8eAEKA6tYYLQhn0zXFWCcqEU8JoUtp9AVB2MxK/B7QE2h/WT9wU+EeTdO4KbxwagHTPXc4kpoESjPbD6SKesn+xBNuFGWhUlAH6ArwFvkVELtTGP/Beje1z249HWPx2emLBRgZeOYhBJiwHgqN5YYeAasggLahGlCu4csFuf5E6oIpLGoP97//Hg+f16yzlh0QRB7W/jGAtG1hbCJAYQOWKMDwrpf6nmkFY+uxQrK4BoswAfjWI3pb7fI0nN5jJ7DSO6R1KOSEUiFfv1Coy8E3BVDibOcemazY/lFMAdNciNN46CE2iGSQOg3CF1DCU8opSGeeh5vjF6J+ldGZGbS9hhooz+Rejbh61cnvDJOsQAlBPxOPSuxRRKV0Ks35CpNXVOR+07wEuVcquensX0dXEbLzZnQZ+3sv2TxesCCWSNZy/Lrp/Uf8+mU37zfjEidI3dIQGYYTVvfjtHFCfuyfq8TbtFKsyGLPSQs16I72RGDR3mUyINx1P+KBf70mS1RRjtglswr9ntvBqisZAHjtyOrloe3DGG40YEJjS45Fer2kzMqPvOhUR5wNTL+5wbpukUBQkWXSb8+Ou27lFk5KGKXawGud/NYh8O/G/TJ4rhtoHw/uew6MqusXV1cnWyvXrNzdK3g+L/wYI3r70x6gvLi4pzqHtPzgo9cv10d7bcl8bsnpl/MMp+9ErUjpo/LeXfVhZE0DnCeo7APM+ZwiEzVO/SBuXBvpOAbuvowSTHL29WPR8eASglPV6XDWvjgGF3xuXHgkUlRMfLmr7h8MmadjLxJO/JoZS6ctDepnQ2xH7AV+K2fg9LkNKWhiUuBOqRApFJSNglrNwb1XXjSXfoRIPXUsTFldNL8sAWsmyU6jQHj1DT0/OTwbOYaGUfCOPD9RPNPLJOK3E2Ao8ppDonAxrWbh7uPv91BAb/f39JDksBuzkxlKWY9LGJ3iArvVivk1DrwxWiEbpHri+sP9OKHfwIAAP//ST8o9eMKAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:27Z"
  labels:
    staged-installer/blob: killed-3572af6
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
    manager: staged-installer:killed-3572af6
    operation: Update
    time: "2026-12-26T08:39:27Z"
  name: staged-installer.killed-3572af6.a656cbe76ebeaa97.0
  namespace: killed-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5RWTW/jNhC992fMWfGu87nVbZFkixbbRZC0WaCFDzQ1UljzqySljWHovxdDSrGc0nZyskyJnJn33jzOBjRTCCWshJRYnZxdXJ2y+hKKuO4t4/Sywpq1MkAB3rSOo4fyb+jmszVTEhYFVIa3CnWg9Q2Y5T/IA5QbYFY8ovPCaCihm0MBK6ErKOHby+EFKAysYoHRhnwyfV+AcaIR6ZgYtpxDX+yNxazA54CaQvvZ6pOfCfNhmsB164NR95jqucFaaBEoz2w+kinrZ7sQzbhRloVZQB+gL8Bb5FRC40xr/wfoztcDuPT1gMdXpiwUYGXrmIQSYsB4KjeWGHgBrIICuoRpQnuALBbn+ROqCKSxqD/f/fp49vCyZJ2x6IIg9jbwgwWiawNhHQMIHbBBB4T1sDTwSCseXYcVlMG1WIAPxrEG099+kaXn4hA9+5HcIWlAJSOQCv3qlUZfCbgvxhLnOfWcnh7KL4I5apIbaVoHJSxli1BA4xCD0A2U8IRSGqJpoPHa6Fo0vzPiMpO1x0Ab/ZHMs/levTnf2jjFApQQ8JlaVmKHpCmh63fkKk3TUJG7RvAa5FyqZ8ehfRtcRsv1idAnkY2pHb0pi7cDFswKyVmW37+s/nqYz/n1x+cJqQ/IHRKQGUbT1vdnd37EvazfaYQbtNKsyWH3Cct16I42xGhRHiXyYBy1v2KBP31lS5TRDZgl74rtPngBKitZwPjtxKnl/i1jGG50YEKjS0aFuvvijIrPfGyUe6wnvv/SIH2/KECoaDLp10ej/ZAyK0dFbHMtwA1mHutw+G+LPjkcty2UH2cXfU9elXWr88uj7TVo9gFdJzj5QLbB38WDNW64MukJyvPzM6p7Ss8rPnL9dnmw35bE746YfjPLfPZKNI6YPizn7U0XJtLYw3mOwiHMlMMxMlXv0Afmwp2Rgq/p5sMkxSxvlz8fnAIqJTzdlA4b4YNjdMPnpoFHJkXFyJu/4/LJmFUy8jbtyKOVuW/S3qR2Nsa+x07gj2EMGgYnmpm4FKhDCkQqJWWTsLZT0NCFR91lmABSTx2aUiYnPey3gFW7RKcxYByaRpXP9o9mrpVxIozz3i80/sQyqcjtADipnMaQCGxcu76//fzHLRTw590NPSQJbMfMVJZi1sMidoeo8LaukVPrwDejEfpFri+uPtGLn/4LAAD//3fK1rTiCgAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:04Z"
  labels:
    staged-installer/blob: killed-3572af6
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
    manager: staged-installer:killed-3572af6
    operation: Update
    time: "2026-12-26T08:39:04Z"
  name: staged-installer.killed-3572af6.e7e3a404c2898941.0
  namespace: killed-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  token: bWFkZS11cC0x
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    staged-installer/release: killed-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:token: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:killed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
  name: token
  namespace: killed-3572af6
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    staged-installer/release: killed-3572af6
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
    manager: staged-installer:killed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
  name: server
  namespace: killed-3572af6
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
    staged-installer/release: killed-3572af6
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
    manager: staged-installer:killed-3572af6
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
  namespace: killed-3572af6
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
    staged-installer/release: killed-3572af6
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
    manager: staged-installer:killed-3572af6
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
  namespace: killed-3572af6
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
    manager: staged-installer:killed-3572af6
    operation: Update
    time: "2026-12-26T08:39:27Z"
  name: staged-installer.killed-3572af6
  namespace: killed-3572af6-state
spec:
  acquireTime: "2026-12-26T08:39:26.687452Z"
  holderIdentity: host/pid-21169/YJR25K
  leaseDurationSeconds: 14
  leaseTransitions: 1
  renewTime: "2026-12-26T08:39:27.219235Z"
---
apiVersion: killed-3572af6.compat.test/v1
kind: Lamp
metadata:
  creationTimestamp: "2026-12-26T08:39:17Z"
  labels:
    staged-installer/release: killed-3572af6
  managedFields:
  - apiVersion: killed-3572af6.compat.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:watts: {}
    manager: staged-installer:killed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:17Z"
  name: desk
  namespace: killed-3572af6
watts: 1
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: killed-3572af6
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:webhooks:
        k:{"name":"config.killed-3572af6.compat.test"}:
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
    manager: staged-installer:killed-3572af6
    operation: Apply
    time: "2026-12-26T08:39:07Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.killed-3572af6.compat.test"}:
          f:clientConfig:
            f:caBundle: {}
    manager: webhook
    operation: Update
    time: "2026-12-26T08:39:07Z"
  name: killed-3572af6
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: CA-OF-THE-TEST
    service:
      name: server
      namespace: killed-3572af6
      port: 443
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: config.killed-3572af6.compat.test
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: killed-3572af6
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
