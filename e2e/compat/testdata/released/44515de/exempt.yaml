apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:29Z"
  labels:
    kubernetes.io/metadata.name: exempt-44515de
    staged-installer/release: exempt-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:exempt-44515de
    operation: Apply
    time: "2026-12-31T11:01:29Z"
  name: exempt-44515de
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-31T11:01:29Z"
  labels:
    kubernetes.io/metadata.name: exempt-44515de-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: staged-installer:exempt-44515de
    operation: Update
    time: "2026-12-31T11:01:29Z"
  name: exempt-44515de-state
spec:
  finalizers:
  - kubernetes
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2026-12-31T11:01:29Z"
  labels:
    staged-installer/release: exempt-44515de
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
    manager: staged-installer:exempt-44515de
    operation: Apply
    time: "2026-12-31T11:01:29Z"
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
    time: "2026-12-31T11:01:29Z"
  name: lamps.exempt-44515de.compat.test
spec:
  conversion:
    strategy: None
  group: exempt-44515de.compat.test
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
  release: exempt-44515de
  revision: "1"
  source: v1.yaml
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:32Z"
  labels:
    staged-installer/summary: exempt-44515de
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
    manager: staged-installer:exempt-44515de
    operation: Update
    time: "2026-12-31T11:01:32Z"
  name: staged-installer.exempt-44515de
  namespace: exempt-44515de-state
---
apiVersion: v1
data:
  format: text
  level: info
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:29Z"
  labels:
    staged-installer/release: exempt-44515de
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
    manager: staged-installer:exempt-44515de
    operation: Apply
    time: "2026-12-31T11:01:29Z"
  name: logging
  namespace: exempt-44515de
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:29Z"
  labels:
    staged-installer/release: exempt-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:exempt-44515de
    operation: Apply
    time: "2026-12-31T11:01:29Z"
  name: only-in-v1
  namespace: exempt-44515de
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:35Z"
  labels:
    staged-installer/release: exempt-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:exempt-44515de
    operation: Apply
    time: "2026-12-31T11:01:35Z"
  name: only-in-v2
  namespace: exempt-44515de
---
apiVersion: v1
data:
  colour: green
  greeting: hello
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-31T11:01:29Z"
  labels:
    staged-installer/release: exempt-44515de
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
    manager: staged-installer:exempt-44515de
    operation: Apply
    time: "2026-12-31T11:01:35Z"
  name: settings
  namespace: exempt-44515de
---
apiVersion: v1
data:
  inventory.json.gz: H4sIAAAAAAAA/6xUy47TPBTe/49x1m3lS2In2f6zQsCCkWCBWBzbJxmrjR3ZbjUjNO+OQksv6qhUwDqRv/Ndv36HtQ8OOvg/ht4PH3CCBQQcKU9oCTqgZxqnsqyqmteODh+hg00cBh8GWIDzA+UCHTCttGEVV8JWom16eF388fMxbF6WPix3/ByhUsStQ8F6JiWT9p8gCFjARMHNbLqStvQXZ2cqxYchnx/tpK6c5aJtZCs0w7fghhS3E3SAk6fnQiH7GPJq3eSVj7A4erTNJY6fKMdtsvRAvQ+++BjOXMFxyqtLz1Y2jhOWVZldOrOrRWyks43TxjZ1a36KeTpkmkkcwvFA0ya+jBTmB+5JR6a0o3SOpiTXSkkma4Pa1O0tFQwW+3RCfxfNnbCjHxKWOaXHUMqGCdJtb7VDToxdsLwp1IH7exzv7YSjvL5QmHNusKp41bemZreC9vFYub3AbzXvyEkrYlpJFFySFHLv3OHcR7KJ7rWpxDXN6Tm+3DaslU47kooJpP5GNR4p7bz9tQi/m4vrQHDkEi1xYbSqdC0v4+dGn+cSJBp8LgnnmF/14TNuvMO5cF/IPMW43o/Ydv/7qRVXG3aaLGmYqm3DtTKMTA+v3/77EQAA//9zkLdJFAUAAA==
  record.json: eyJmb3JtYXQiOjEsIm5hbWUiOiJleGVtcHQtNDQ1MTVkZSIsInJldmlzaW9ucyI6W3sibnVtYmVyIjoxLCJkaWdlc3QiOiI0NGQxZTY3YjkxNGE2ZDM4ZDUyMWU0MTQzN2I1ZDE5OWRhMzJjZjM3NDNiMTcwNWRmNTM1YjJkNzQxMTgzY2U2IiwiaW5wdXQiOiJjZGQ5NjhjZTBmYzA5Yjg3NjA0NjUxNWRhOWY4MGJlNDQwNWRkYzY5MTQyNThlN2JhYThlM2QwMzg2MzA1Zjg3Iiwic291cmNlcyI6WyJ2MS55YW1sIl0sIm9iamVjdHMiOjExLCJvdXRjb21lIjp7InN0YXR1cyI6InN1Y2NlZWRlZCIsInRpbWUiOiIyMDI2LTEyLTMxVDExOjAxOjMyWiJ9LCJjb250ZW50Ijp7InNoYTI1NiI6IjU2ODE3NTE4Y2Y5NmMwYzE4YjQ1YTI3YmU4NmYwMjRmNGIzMmFmNjk0OTYyZjVmMTZhY2JhYTZkZDI1NjU3YTYiLCJwYXJ0cyI6MX19LHsibnVtYmVyIjoyLCJkaWdlc3QiOiIzMjU2YTkxOWMyZTZhMDY4YjJhMzVkOWMzMzNlZjNhYjg0YjA1YjQ1MTAwOTM0YTBlZDA3YjU3NTZhNjFjNGM1IiwiaW5wdXQiOiI5N2E1ZWM2YjVkY2JjNmY2ODkwNDY5MGVkZDdjNWFjYWEwNDFmY2E1YjUyYmU3MjRiNzY4Yzg1Njg1OTZlYmViIiwic291cmNlcyI6WyJ2Mi55YW1sIl0sIm9iamVjdHMiOjExLCJvdXRjb21lIjp7InN0YXR1cyI6InJ1bm5pbmciLCJ0aW1lIjoiMjAyNi0xMi0zMVQxMTowMTozNFoifSwiY29udGVudCI6eyJzaGEyNTYiOiI4YzkzNmIwOWUxM2I2ZGZhODliNGUwYzgyY2FhM2RlNzRhMTI2NTJjZTI4MWYyYmFkZDVhYjM3MDE3NTRjZGYxIiwicGFydHMiOjF9fV0sImN1cnJlbnQiOjEsIm91dGNvbWUiOnsic3RhdHVzIjoicnVubmluZyIsInRpbWUiOiIyMDI2LTEyLTMxVDExOjAxOjM0WiJ9LCJqb3VybmFsIjp7InNoYTI1NiI6ImNhMDVmOTYwNmZmNDFkNDhhNWFiZTkyYmI4YTJiNGQ1YmMzYmNlNTU0Yjg1ZTc1ZWU0ZWFmMTdiMDRjM2YwNWEiLCJwYXJ0cyI6MX19
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:29Z"
  labels:
    staged-installer/record: exempt-44515de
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
    manager: staged-installer:exempt-44515de
    operation: Update
    time: "2026-12-31T11:01:35Z"
  name: staged-installer.exempt-44515de
  namespace: exempt-44515de-state
type: staged-installer/record
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5RWTXPbNhC992fsmVaiWHZS3jK202knzXis1plpRwcIXNGo8FUAZKzR8L93FiAtyoU+fBIFEtjd994+7BY0Uwgl4DMqGy5ms6vpVYVQxHVvGaeXFa5YIwMU4E3jOHoo/4Z2OtkwJWFRQGV4o1AHWt+CWf6DPEC5BWbFIzovjIYS2ikUsBa6ghK+vRxegMLAKhYYbcgn03UFGCdqkY6JYcspdMXBWMwKfA6oKbSfrD/5iTDvxgncND4Y9YCpnltcCS0C5ZnNRzJl/WQfogk3yrIwCegDdAV4i5xKqJ1p7P8A3fu6B5e+7vH4ypSFAqxsHJNQQgwYT+XGEgMvgFVQQJswTWj3kMXiPH9CFYE0FvXn+18fL+cvS9YZiy4IYm8LP1ggurYQNjGA0AFrdEBY90s9j7Ti0bVYQRlcgwX4YByrMf3tFll6ro7RcxjJPZJ6VDICqdCvX2n0lYC7YihxmlPPhw/H8otgDprkRprGQQlL2VBj1A4xCF1DCU8opSGaehpvjF6J+ndGXGay9hhooz+ReTbfj2fnuzJOsQAlBHymlpXYImlK6NUbcpWmrqnIfSN4DXIu1cvT0J4Hl9FycyH0RWRjbEdnZXE+YMGskZxl+f3L+q/5dMpv3j+PSJ0jd0hAZhhNW9+e3eyEe1m/1wi3aKXZkMMeEpZr0Z1siMGiPErkwThqf8UCf/rKliijGzBL3hXbvfcCVFaygPHbkVPLw1uGMNzowIRGl4wKdfvFGRWf+dAoD7ga+f5Lg3TdogChosmkXx+N9l3KrBwUscu1ANebeazD4b8N+uRw3DZQvp9cdR15VdatZtcn26vX7BxdKzj5QLbB38SDNa6/MukJytnskuoe0/OKj1y/XR/ttyXxuyem38wyn70StSOmj8t5d9OFkTQOcJ6jsA8z5nCITNU79IG5cG+k4Bu6+TBJMcvb9c9Hp4BKCU83pcNa+OAY3fC5aeCRSVEx8ubvuHwyZp2MvEk78mhl7pu0N6mdDbEfsBX4ox+D+sGJZiYuBeqQApFKSdkkrN0U1HfhSXfpJ4DUU8emlNFJ88MWsG6W6DQGjEPToPLJ4dHMNTJOhHHe+4XGn1gmFbkbAEeV0xgSgY1rNw93n/+4gwL+vL+lhySB3ZiZylLMeljE7hAV3q1WyKl14JvRCN0i1xcfP9GLn/4LAAD//7lBdKbiCgAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:29Z"
  labels:
    staged-installer/blob: exempt-44515de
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
    manager: staged-installer:exempt-44515de
    operation: Update
    time: "2026-12-31T11:01:29Z"
  name: staged-installer.exempt-44515de.56817518cf96c0c1.0
  namespace: exempt-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5xWTXPbNhC992fsmVYiW3ZS3jK202knzXis1plpRwcIXNGo8FUAZKzR8L93FiAtyoUkOydRIIHdfe/tw25BM4VQAj6hsuFsNrucXlYIRVz3lnF6WeGKNTJAAd40jqOH8m9ozycbpiQsCqgMbxTqQOtbMMt/kAcot8CseEDnhdFQQjuFAtZCV1DC1+fDC1AYWMUCow35ZLquAONELeIxKWw5ha44GItZgU8BNYX2k/VHPxHm3TiB68YHo+4x1XODK6FFoDyz+UimrJ/sQzThRlkWJgF9gK4Ab5FTCbUzjf0foHtf9+DS1z0eX5iyUICVjWMSSogB46ncWGLgGbAKCmgTpgntHrJYnOePqCKQxqL+dPfrw8X8eck6Y9EFQext4TsLRNcWwiYGEDpgjQ4I636p55FWPLoWKyiDa7AAH4xjNaa/3SJLz+Uxeg4juUdSj0pGIBX69QuNvhBwVwwlnufUc35+LL8I5qBJbqRpHJRQO0QSCP0GoWso4RGlNMRTz+O10StR/86IzEzaHgNt9CdSzyb84dUJr4xTLEAJAZ+oZyW2SKISevWGXKWpaypy3wleopxL9eI0tq+Dy2i5ORP6rD3/kSxeD1gwayRrWX77vP5rPp3y6/ebEalz5A4JyAyjaevbMZqdsC/r9zrhBq00G7LYQ8JyLbqTHTF4lEeJPBhH/a9Y4I9f2BJltANmybxiv/dmgMpKFjB+O7JqeXjLEIYbHZjQ6JJToW4/O6PiMx8a5R5XI+N/bpCuWxQgVHSZ9Ouj075LmZWDIna5FuB6N491OPy3QZ8sjtsGyveTy64js8ra1ezqZHv1mp2jawWnGzLb4G/iwRrX35n0BOVsdkF1j+l5wUeu366O9tuS+N0T029mmc9eidoR08flvLvqwkgaBzjPUdiHGXM4RKbqHfrAXLgzUvANXX2YpJjl7erno2NApYSnq9JhLXxwjK743DjwwKSoGHnzN1w+GrNORt6kHXm0MhdO2pvUzobY99gK/N7PQWlymtLQxKVAHVIgUikpm4S1G4P6LjzpLv0IkHrq2JgyOml+2ALWzRKdxoBxahpUPjk8m7lGxpEwDny/0PwTy6QidxPgqHKaQyKwce36/vbTH7dQwJ93N/SQJLCbM1NZilkPi9gdosLb1Qo5tQ58NRqhW+T64sNHevHTfwEAAP//9FabTOMKAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:34Z"
  labels:
    staged-installer/blob: exempt-44515de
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
    manager: staged-installer:exempt-44515de
    operation: Update
    time: "2026-12-31T11:01:34Z"
  name: staged-installer.exempt-44515de.8c936b09e13b6dfa.0
  namespace: exempt-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/6SSQY/TMBCF7/yMd45Fk226rG8IiRu3qgfQHibOuFg4tmU7hSryf0dOWbqiRRy4eiYv73vzFvjvPEJ+WRBZQy74ZtwIiQ/eaXP8RAENHE2cAimGBP/gKWSx3fZtP/KvISQS52zcMaE0CJFPxs+pylEwB47JeAeJU4sGI2WqE+WtnyMkBjtXoWNkrhKQ+MrW+qp0x8zEmX5LRKZsvNubiVOmKUCi23Q70Xbiod23rdy0snv6jAaWBraro5TpyKMwLmWyluPbyJYp3YErDSZydfujYTumNaZbIL0O9+dQJS6bhwp6eT+09adavnjW8gV8KQ20vGIvZX14Dajl1beWf3e+lFI/vritmf65Km/u5gPHNTxIvA/BntEgm6ky3I2wPF+K8PrW/6hG5OTnqPhagHd9hwazqQ1TG/U40tOjUNT3YkuKxKBUL3bbdtDc64dh3KFi/W81vbNnYZw4dSjlubz5GQAA///KHm5m9AIAAA==
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:35Z"
  labels:
    staged-installer/blob: exempt-44515de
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
    manager: staged-installer:exempt-44515de
    operation: Update
    time: "2026-12-31T11:01:35Z"
  name: staged-installer.exempt-44515de.ca05f9606ff41d48.0
  namespace: exempt-44515de-state
type: staged-installer/blob
---
apiVersion: v1
data:
  token: bWFkZS11cC0x
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T11:01:29Z"
  labels:
    staged-installer/release: exempt-44515de
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:token: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:exempt-44515de
    operation: Apply
    time: "2026-12-31T11:01:29Z"
  name: token
  namespace: exempt-44515de
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  creationTimestamp: "2026-12-31T11:01:29Z"
  labels:
    staged-installer/release: exempt-44515de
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
    manager: staged-installer:exempt-44515de
    operation: Apply
    time: "2026-12-31T11:01:29Z"
  name: server
  namespace: exempt-44515de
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
  creationTimestamp: "2026-12-31T11:01:30Z"
  labels:
    staged-installer/release: exempt-44515de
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
    manager: staged-installer:exempt-44515de
    operation: Apply
    time: "2026-12-31T11:01:30Z"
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
    time: "2026-12-31T11:01:30Z"
  name: server
  namespace: exempt-44515de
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
  creationTimestamp: "2026-12-31T11:01:30Z"
  labels:
    staged-installer/release: exempt-44515de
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
    manager: staged-installer:exempt-44515de
    operation: Apply
    time: "2026-12-31T11:01:30Z"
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
    time: "2026-12-31T11:01:30Z"
  name: migrate
  namespace: exempt-44515de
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
  creationTimestamp: "2026-12-31T11:01:29Z"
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
    manager: staged-installer:exempt-44515de
    operation: Update
    time: "2026-12-31T11:01:34Z"
  name: staged-installer.exempt-44515de
  namespace: exempt-44515de-state
spec:
  acquireTime: "2026-12-31T11:01:34.113352Z"
  holderIdentity: host/pid-28349/4ZYEJJ
  leaseDurationSeconds: 14
  leaseTransitions: 1
  renewTime: "2026-12-31T11:01:34.379184Z"
---
apiVersion: exempt-44515de.compat.test/v1
kind: Lamp
metadata:
  creationTimestamp: "2026-12-31T11:01:32Z"
  labels:
    staged-installer/release: exempt-44515de
  managedFields:
  - apiVersion: exempt-44515de.compat.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:watts: {}
    manager: staged-installer:exempt-44515de
    operation: Apply
    time: "2026-12-31T11:01:32Z"
  name: desk
  namespace: exempt-44515de
watts: 1
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  creationTimestamp: "2026-12-31T11:01:29Z"
  labels:
    staged-installer/release: exempt-44515de
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:webhooks:
        k:{"name":"config.exempt-44515de.compat.test"}:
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
    manager: staged-installer:exempt-44515de
    operation: Apply
    time: "2026-12-31T11:01:29Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.exempt-44515de.compat.test"}:
          f:clientConfig:
            f:caBundle: {}
    manager: webhook
    operation: Update
    time: "2026-12-31T11:01:29Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.exempt-44515de.compat.test"}:
          f:matchConditions:
            .: {}
            k:{"name":"staged-installer/gate"}:
              .: {}
              f:expression: {}
              f:name: {}
    manager: staged-installer-gate
    operation: Update
    time: "2026-12-31T11:01:34Z"
  name: exempt-44515de
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: CA-OF-THE-TEST
    service:
      name: server
      namespace: exempt-44515de
      port: 443
  failurePolicy: Fail
  matchConditions:
  - expression: '!((request.userInfo.username == "admin" && request.?options.?fieldManager.orValue('''')
      in ["staged-installer:exempt-44515de", "staged-installer-edits:exempt-44515de"]))'
    name: staged-installer/gate
  matchPolicy: Equivalent
  name: config.exempt-44515de.compat.test
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: exempt-44515de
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
