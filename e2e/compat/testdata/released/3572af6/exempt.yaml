apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    kubernetes.io/metadata.name: exempt-3572af6
    staged-installer/release: exempt-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:exempt-3572af6
    operation: Apply
    time: "2026-12-26T08:39:06Z"
  name: exempt-3572af6
spec:
  finalizers:
  - kubernetes
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-26T08:39:03Z"
  labels:
    kubernetes.io/metadata.name: exempt-3572af6-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: staged-installer:exempt-3572af6
    operation: Update
    time: "2026-12-26T08:39:03Z"
  name: exempt-3572af6-state
spec:
  finalizers:
  - kubernetes
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: "2026-12-26T08:39:06Z"
  labels:
    staged-installer/release: exempt-3572af6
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
    manager: staged-installer:exempt-3572af6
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
    time: "2026-12-26T08:39:08Z"
  name: lamps.exempt-3572af6.compat.test
spec:
  conversion:
    strategy: None
  group: exempt-3572af6.compat.test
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
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: exempt-3572af6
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
    manager: staged-installer:exempt-3572af6
    operation: Apply
    time: "2026-12-26T08:39:07Z"
  name: logging
  namespace: exempt-3572af6
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: exempt-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:exempt-3572af6
    operation: Apply
    time: "2026-12-26T08:39:07Z"
  name: only-in-v1
  namespace: exempt-3572af6
---
apiVersion: v1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:34Z"
  labels:
    staged-installer/release: exempt-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:exempt-3572af6
    operation: Apply
    time: "2026-12-26T08:39:34Z"
  name: only-in-v2
  namespace: exempt-3572af6
---
apiVersion: v1
data:
  colour: green
  greeting: hello
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: exempt-3572af6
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
    manager: staged-installer:exempt-3572af6
    operation: Apply
    time: "2026-12-26T08:39:35Z"
  name: settings
  namespace: exempt-3572af6
---
apiVersion: v1
data:
  inventory.json.gz: H4sIAAAAAAAA/6yUQY/bIBCF7/0ZnJMIMNjga/dUtT10pfZQ9TDA2IsSg2VItKtq/3uFkjqOUkXRds+25s2b9z5+/iZbHxxpyccYOt9/gZGsSIAB0wgWSUvwGYcxryvZcOjq00fSkl3sex96siLO95gyaUltjJFdoxuNICXU5HX15vEx7F7WPqwPbKmAUjswVc0MpbRW1bsocLIiIwZX3LR52uN/rJ0wZx/6tFzaNkJa5WjFkAspi6EruX6K+5G0BEaPzxlD8jGkzValjY9kNWe0TzkO3zDF/WTxATsffPYxLFKBYUyby8w2Ng4j5E0uKS3i4tQoVVfa0kpgA8djnhcZi4lTOR5w3MWXAUMZcE87Ek4HnJZqlVHaUWqN1Mxo3d26goFsn87qn6K5U3bw/QQZl7odow3npkYtwYI8lvKvy5uHOnn/DMO9TDhM2wsghGqwk0Kgoa5TcKNoX2fkjgf+F3kzaELUlQUrmEArpWVLDB7RTnhvTDlusbRnnsyZqzlnTDKnUaC4sfEjTgdvy63fVojOqMaBEdjUDK3ml/Vzg08Fggl7n/IEpeZXPHyHnXdQgPuB5inG7fER2x9/P1Nx9YbNfnUlnFLcdKziCEDJ668PfwIAAP//4TZ0vxQFAAA=
  record.json: eyJmb3JtYXQiOjEsIm5hbWUiOiJleGVtcHQtMzU3MmFmNiIsInJldmlzaW9ucyI6W3sibnVtYmVyIjoxLCJkaWdlc3QiOiJjMGNmYjE5MzkzMzU2OTNjMWVkMTEwODg5ODJlMTYwZGViZDkyYjg1MzdmMTNjZThkN2YzOGY4OWI3ZDY1ODA5Iiwic291cmNlcyI6WyJ2MS55YW1sIl0sIm9iamVjdHMiOjExLCJvdXRjb21lIjp7InN0YXR1cyI6InN1Y2NlZWRlZCIsInRpbWUiOiIyMDI2LTEyLTI2VDA4OjM5OjE5WiJ9LCJjb250ZW50Ijp7InNoYTI1NiI6ImE3NzRhYzlmNTNhMTRmYTRiNjc0MTI0OWUwYThkYTMzZTQ3MWJiYmJhMzRlMTU1NDliNDI4NzdmNDEzYzdiYmEiLCJwYXJ0cyI6MX19LHsibnVtYmVyIjoyLCJkaWdlc3QiOiJiZjgzN2ZlZGY1MjViNTMzNjRjMjdkMWNiMTMxNTYxZmFiM2NiYmM1MzBmNjk4MmRlMmJmNTRhODgwOGMwMzk3Iiwic291cmNlcyI6WyJ2Mi55YW1sIl0sIm9iamVjdHMiOjExLCJvdXRjb21lIjp7InN0YXR1cyI6InJ1bm5pbmciLCJ0aW1lIjoiMjAyNi0xMi0yNlQwODozOToyOVoifSwiY29udGVudCI6eyJzaGEyNTYiOiIwYTI3MmUwNTUzYmQ5ODMwMmIxOWZjMDc0MDM5ODRkZDY0ZGQ4NTAyNzk2YzliZmE3YzJmZGZiODczOWQ4ZDRiIiwicGFydHMiOjF9fV0sImN1cnJlbnQiOjEsIm91dGNvbWUiOnsic3RhdHVzIjoicnVubmluZyIsInRpbWUiOiIyMDI2LTEyLTI2VDA4OjM5OjMwWiJ9LCJqb3VybmFsIjp7InNoYTI1NiI6IjFkN2QwNzc3OTMzYjQzMzEzNDI5NDA4NTNkMjAxMGEyMzZlMjQ3NGEyNjdmNGVhZjE0NTU3ZTEwMDVhYmI1MDIiLCJwYXJ0cyI6MX19
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:05Z"
  labels:
    staged-installer/record: exempt-3572af6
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
    manager: staged-installer:exempt-3572af6
    operation: Update
    time: "2026-12-26T08:39:33Z"
  name: staged-installer.exempt-3572af6
  namespace: exempt-3572af6-state
type: staged-installer/record
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/6xWTW/jNhC992fMWfGuna+tboskW7TYLoK4zQItfKCpscKaXyUpbQxD/70YUorllLazRU+WKZEz896bx9mCZgqhBHxGZcPZ+eX1jK2uoIjr3jJOLytcsUYGKMCbxnH0UP4J7WyyYUrCooDK8EahDrS+BbP8C3mAcgvMikd0XhgNJbRTKGAtdAUlfHk5vACFgVUsMNqQT6brCjBO1CIek8KWU+iKg7GYFfgcUFNoP1l/8BNh3o0TuGl8MOoBUz23uBJaBMozm49kyvrJPkQTbpRlYRLQB+gK8BY5lVA709h/Abr3dQ8ufd3j8ZkpCwVY2TgmoYQYMJ7KjSUGXgCroIA2YZrQ7iGLxXn+hCoCaSzqj/c/P57PX5asMxZdEMTeFr6xQHRtIWxiAKED1uiAsO6Xeh5pxaNrsYIyuAYL8ME4VmP62y2y9Fweo+cwknsk9ahkBFKhX7/S6CsBd8VQ4iynntnsWH4RzEGT3EjTOCihdogkEPoNQtdQwhNKaYinnscbo1ei/pURmZm0PQba6E+knk34+s0Jr4xTLEAJAZ+pZyW2SKISevUduUpT11TkvhO8RjmX6vlpbN8Gl9Fycyb0WTv7L1m8HbBg1kjWsvz6af3HfDrlN+83I1LnyB0SkBlG09bvx+jihH1Zv9cJt2il2ZDFHhKWa9Gd7IjBozxK5ME46n/FAn/6zJYoox0wS+YV+703A1RWsoDx25FVy8NbhjDc6MCERpecCnX7yRkVn/nQKA+4Ghn/S4N03aIAoaLLpF8fnfZdyqwcFLHLtQDXu3msw+HfDfpkcdw2UL6fXHYdmVXWri6uTrZXr9k5ulZw/F94sMb1dyY9QXlxcU51j+l5xUeu366O9tuS+N0T0y9mmc9eidoR08flvLvqwkgaBzjPUdiHGXM4RKbqHfrAXLg3UvANXX2YpJjl7erHo2NApYSnq9JhLXxwjK743DjwyKSoGHnzV1w+GbNORt6kHXm0MhdO2pvUzobYD9gK/NbPQWlymtLQxKVAHVIgUikpm4S1G4P6LjzpLv0IkHrq2JgyOml+2ALWzRKdxoBxahp6fnJ4NnONjCNhHPh+ovknlklF7ibAUeU0h0Rg49rNw93H3+6ggN/vb+khSWA3Z6ayFLMeFrE7RIV3qxVyah34YjRCt8j1xfUHevHDPwEAAP//WXxmP+MKAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:29Z"
  labels:
    staged-installer/blob: exempt-3572af6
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
    manager: staged-installer:exempt-3572af6
    operation: Update
    time: "2026-12-26T08:39:29Z"
  name: staged-installer.exempt-3572af6.0a272e0553bd9830.0
  namespace: exempt-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/6SSQY/TMBCF7/yMd45Fki5Jd24IiRu3qgfQHpxkXCwc27KdQhX5vyOnLF2xRRy4eiYv73vzVrjvPIG+rAisQCu+aTuB8MFZpU+fpEcFK2eOXo4MAv/g2Sexe9e3UnW/hiBETknbU0Su4AOftVtikZNeHzlE7SwI5wYVJplkmYzOuCWAMJiFUeEUmIsECF/ZGFeU7piZOcnfEoFl0s4e9MwxydmD0NZtJ5pWtN2h3tPuker+MyoYObDZHMUkTzwJbWOSxnB4G9iwjHfgcoVZ2rL9UbOZ4hbTayC1DQ8XXySum8cCen0/NuWnip49K3oGX3MFRTfsNW8PLwEV3Xwr+rvzNefy8dVtyfTPVXp1N+c5bOGB8N57c0GFpOfCcDfC/HQtwstb/6MagaNbwsi3AuyaUplFl4Zx29RyNz6IfdcN4uGx3ouhmZQYVCv7cT+MvepRsP63ms6ai9BWnFvk/JTf/AwAAP//q/VTgPQCAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:32Z"
  labels:
    staged-installer/blob: exempt-3572af6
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
    manager: staged-installer:exempt-3572af6
    operation: Update
    time: "2026-12-26T08:39:32Z"
  name: staged-installer.exempt-3572af6.1d7d0777933b4331.0
  namespace: exempt-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  part: H4sIAAAAAAAA/5RWTW/jNhC992fMWfGu87nVbZFkixbbRZC0WaCFDzQ1UljzqySljWHovxdDSrGc0nZyskyJnJn33jzOBjRTCCXgMyobTs4urk5ZfQlFXPeWcXpZYc1aGaAAb1rH0UP5N3Tz2ZopCYsCKsNbhTrQ+gbM8h/kAcoNMCse0XlhNJTQzaGAldAVlPDt5fACFAZWscBoQz6Zvi/AONGIdEwMW86hL/bGYlbgc0BNof1s9cnPhPkwTeC69cGoe0z13GAttAiUZzYfyZT1s12IZtwoy8IsoA/QF+Atciqhcaa1/wN05+sBXPp6wOMrUxYKsLJ1TEIJMWA8lRtLDLwAVkEBXcI0oT1AFovz/AlVBNJY1J/vfn08e3hZss5YdEEQexv4wQLRtYGwjgGEDtigA8J6WBp4pBWPrsMKyuBaLMAH41iD6W+/yNJzcYie/UjukDSgkhFIhX71SqOvBNwXY4nznHpOTw/lF8EcNcmNNK2DEpayRSigcYhB6AZKeEIpDdE00HhtdC2a3xlxmcnaY6CN/kjm2Xyv3pxvbZxiAUoI+EwtK7FD0pTQ9TtylaZpqMhdI3gNci7Vs+PQvg0uo+X6ROiTyMbUjt6UxdsBC2aF5CzL719Wfz3M5/z64/OE1AfkDgnIDKNp6/uzOz/iXtbvNMINWmnW5LD7hOU6dEcbYrQojxJ5MI7aX7HAn76yJcroBsySd8V2H7wAlZUsYPx24tRy/5YxDDc6MKHRJaNC3X1xRsVnPjbKPdYT339pkL5fFCBUNJn066PRfkiZlaMitrkW4AYzj3U4/LdFnxyO2xbKj7OLvievyrrV+eXR9ho0+4CuE5x8INvg7+LBGjdcmfQE5fn5GdU9pecVH7l+uzzYb0vid0dMv5llPnslGkdMH5bz9qYLE2ns4TxH4RBmyuEYmap36ANz4c5Iwdd082GSYpa3y58PTgGVEp5uSoeN8MExuuFz08Ajk6Ji5M3fcflkzCoZeZt25NHK3Ddpb1I7G2PfYyfwxzAGDYMTzUxcCtQhBSKVkrJJWNspaOjCo+4yTACppw5NKZOTHvZbwKpdotMYMA5No8pn+0cz18o4EcZ57xcaf2KZVOR2AJxUTmNIBDauXd/ffv7jFgr48+6GHpIEtmNmKksx62ERu0NUeFvXyKl14JvRCP0i1xdXn+jFT/8FAAD//zI+vYXiCgAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:04Z"
  labels:
    staged-installer/blob: exempt-3572af6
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
    manager: staged-installer:exempt-3572af6
    operation: Update
    time: "2026-12-26T08:39:04Z"
  name: staged-installer.exempt-3572af6.a774ac9f53a14fa4.0
  namespace: exempt-3572af6-state
type: staged-installer/blob
---
apiVersion: v1
data:
  token: bWFkZS11cC0y
kind: Secret
metadata:
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: exempt-3572af6
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:token: {}
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
    manager: staged-installer:exempt-3572af6
    operation: Apply
    time: "2026-12-26T08:39:35Z"
  name: token
  namespace: exempt-3572af6
type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: exempt-3572af6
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
    manager: staged-installer:exempt-3572af6
    operation: Apply
    time: "2026-12-26T08:39:07Z"
  name: server
  namespace: exempt-3572af6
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
  creationTimestamp: "2026-12-26T08:39:09Z"
  labels:
    staged-installer/release: exempt-3572af6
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
    manager: staged-installer:exempt-3572af6
    operation: Apply
    time: "2026-12-26T08:39:09Z"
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
  namespace: exempt-3572af6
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
    staged-installer/release: exempt-3572af6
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
    manager: staged-installer:exempt-3572af6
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
    time: "2026-12-26T08:39:11Z"
  name: migrate
  namespace: exempt-3572af6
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
    manager: staged-installer:exempt-3572af6
    operation: Update
    time: "2026-12-26T08:39:34Z"
  name: staged-installer.exempt-3572af6
  namespace: exempt-3572af6-state
spec:
  acquireTime: "2026-12-26T08:39:28.643431Z"
  holderIdentity: host/pid-21220/N3YNVT
  leaseDurationSeconds: 14
  leaseTransitions: 1
  renewTime: "2026-12-26T08:39:34.414581Z"
---
apiVersion: exempt-3572af6.compat.test/v1
kind: Lamp
metadata:
  creationTimestamp: "2026-12-26T08:39:18Z"
  labels:
    staged-installer/release: exempt-3572af6
  managedFields:
  - apiVersion: exempt-3572af6.compat.test/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:watts: {}
    manager: staged-installer:exempt-3572af6
    operation: Apply
    time: "2026-12-26T08:39:18Z"
  name: desk
  namespace: exempt-3572af6
watts: 1
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  creationTimestamp: "2026-12-26T08:39:07Z"
  labels:
    staged-installer/release: exempt-3572af6
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:staged-installer/release: {}
      f:webhooks:
        k:{"name":"config.exempt-3572af6.compat.test"}:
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
    manager: staged-installer:exempt-3572af6
    operation: Apply
    time: "2026-12-26T08:39:07Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.exempt-3572af6.compat.test"}:
          f:clientConfig:
            f:caBundle: {}
    manager: webhook
    operation: Update
    time: "2026-12-26T08:39:07Z"
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:webhooks:
        k:{"name":"config.exempt-3572af6.compat.test"}:
          f:matchConditions:
            .: {}
            k:{"name":"staged-installer/gate"}:
              .: {}
              f:expression: {}
              f:name: {}
    manager: staged-installer-gate
    operation: Update
    time: "2026-12-26T08:39:31Z"
  name: exempt-3572af6
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    caBundle: CA-OF-THE-TEST
    service:
      name: server
      namespace: exempt-3572af6
      port: 443
  failurePolicy: Fail
  matchConditions:
  - expression: '!((request.userInfo.username == "admin" && request.?options.?fieldManager.orValue('''')
      in ["staged-installer:exempt-3572af6", "staged-installer-edits:exempt-3572af6"]))'
    name: staged-installer/gate
  matchPolicy: Equivalent
  name: config.exempt-3572af6.compat.test
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: exempt-3572af6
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
