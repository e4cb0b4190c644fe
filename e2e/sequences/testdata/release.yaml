{{- /* Both Helm and the test render this, so it has none of Helm's functions but randAlphaNum. */ -}}
{{- $v := .Values -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: NAME}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [get]}]

{{- if ne $v.config "none" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: config
  annotations: { {{ if eq $v.keep "data" }}{{ template "mark" $v }}{{ end }} }
data:
  colour: {{ $v.colour }}
  {{- if eq $v.config "full" }}
  size: large
  {{- end }}
{{- end }}

{{- if ne $v.secret "none" }}
---
apiVersion: v1
kind: Secret
metadata:
  name: secret
  annotations: { {{ if eq $v.keep "data" }}{{ template "mark" $v }}{{ end }} }
type: {{ if eq $v.secret "typed" }}example.test/typed{{ else }}Opaque{{ end }}
stringData:
  colour: {{ $v.colour }}
  password: {{ randAlphaNum 16 }}
{{- end }}

{{- if ne $v.claim "none" }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {storageClassName: {{ $v.claim }}, accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}
{{- end }}

{{- if ne $v.service "none" }}
---
apiVersion: v1
kind: Service
metadata:
  name: web
  annotations: { {{ if eq $v.keep "web" }}{{ template "mark" $v }}{{ end }} }
spec:
  selector: {app: web}
  ports: [{name: http, port: 80}]
  {{- if eq $v.service "headless" }}
  clusterIP: None
  {{- end }}
{{- end }}

{{- if or (ne $v.web "none") $v.invalid }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations: { {{ if eq $v.keep "web" }}{{ template "mark" $v }}{{ end }} }
spec:
  selector: {matchLabels: {app: web, tier: {{ $v.web }}}}
  template:
    metadata: {labels: {app: web, tier: {{ $v.web }}}}
    spec:
      nodeSelector: {version: {{ $v.image }}}
      tolerations: [{key: {{ $v.image }}, operator: Exists}]
      containers:
      - name: web
        image: images.test/web:{{ $v.image }}
        ports: [{containerPort: {{ if $v.invalid }}70000{{ else }}80{{ end }}}]
        readinessProbe: {tcpSocket: {port: 80}}
        volumeMounts:
        - {name: scratch, mountPath: /scratch}
        {{- if or (ne $v.config "none") (eq $v.mounts "always") }}
        - {name: config, mountPath: /config}
        {{- end }}
        {{- if or (ne $v.secret "none") (eq $v.mounts "always") }}
        - {name: secret, mountPath: /secret}
        {{- end }}
      volumes:
      - {name: scratch, {{ if ne $v.claim "none" }}persistentVolumeClaim: {claimName: data}{{ else }}emptyDir: {}{{ end }}}
      {{- if or (ne $v.config "none") (eq $v.mounts "always") }}
      - {name: config, configMap: {name: config}}
      {{- end }}
      {{- if or (ne $v.secret "none") (eq $v.mounts "always") }}
      - {name: secret, secret: {secretName: secret}}
      {{- end }}
{{- end }}

{{- if ne $v.database "none" }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: database
  annotations: { {{ if eq $v.keep "database" }}{{ template "mark" $v }}{{ end }} }
spec:
  serviceName: database
  selector: {matchLabels: {app: {{ if eq $v.database "relabelled" }}store{{ else }}database{{ end }}}}
  template:
    metadata: {labels: {app: {{ if eq $v.database "relabelled" }}store{{ else }}database{{ end }}}}
    spec:
      containers:
      - name: database
        image: images.test/database:{{ $v.image }}
        readinessProbe: {tcpSocket: {port: 5432}}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: {{ if eq $v.database "large" }}2Gi{{ else }}1Gi{{ end }}}}}
{{- end }}

{{- if ne $v.crd "none" }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.NAME.test}
spec:
  group: NAME.test
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              colour: {type: string}
              {{- if ne $v.crd "narrow" }}
              size: {type: string}
              {{- end }}
{{- end }}

{{- if eq $v.crd "used" }}
---
apiVersion: NAME.test/v1
kind: Widget
metadata: {name: shipped}
spec: {colour: {{ $v.colour }}}
{{- end }}

{{- if ne $v.job "none" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: job
  annotations: { {{ if eq $v.keep "jobs" }}helm.sh/resource-policy: keep{{ end }} }
spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: "images.test/job:{{ $v.image }}"}]}}}
{{- end }}

{{- if ne $v.hooks "none" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: hook
  annotations:
    {{ template "hook" $v }}
    {{ if eq $v.keep "jobs" }}helm.sh/resource-policy: keep{{ end }}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: hook, image: "images.test/hook:{{ $v.image }}"}]}}}
---
apiVersion: v1
kind: {{ if eq $v.hookData "claim" }}PersistentVolumeClaim{{ else }}ConfigMap{{ end }}
metadata:
  name: hook
  annotations:
    {{ template "hook" $v }}
    {{ if eq $v.keep "data" }}{{ template "mark" $v }}{{ end }}
{{- if eq $v.hookData "claim" }}
spec: {storageClassName: slow, accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}
{{- else }}
data: {colour: {{ $v.colour }}}
{{- end }}
{{- end }}

{{- define "hook" -}}
    helm.sh/hook: {{ .hooks }}-install,{{ .hooks }}-upgrade,{{ .hooks }}-rollback{{ if eq .hookEvents "all" }},{{ .hooks }}-delete{{ end }}
    helm.sh/hook-delete-policy: {{ .hookPolicy }}
{{- end }}

{{- define "mark" -}}
{{ if eq .mark "helm" }}helm.sh/resource-policy: keep{{ else }}staged-installer/prune: disabled{{ end }}
{{- end }}
