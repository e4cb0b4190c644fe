apiVersion: v1
kind: ServiceAccount
metadata: {name: webhook}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: webhook}
rules:
- {apiGroups: [""], resources: [configmaps], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: webhook}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: webhook}
subjects: [{kind: ServiceAccount, name: webhook, namespace: {{ .Release.Namespace }}}]
---
# The program reads its certificate only at start, and no checksum here makes its pods roll for a new one.
apiVersion: apps/v1
kind: Deployment
metadata: {name: webhook}
spec:
  selector:
    matchLabels: {app: webhook}
  template:
    metadata:
      labels: {app: webhook}
    spec:
      serviceAccountName: webhook
      terminationGracePeriodSeconds: 10
      containers:
      - name: webhook
        image: {{ .Values.image }}
        env:
        - {name: RELEASE, value: {{ .Release.Namespace }}}
        - {name: CERT_DIR, value: /certificate}
        - {name: DRAIN, value: 2s}
        - {name: HANGS_UP, value: "true"}
        ports:
        - {name: https, containerPort: 8443}
        readinessProbe:
          httpGet: {path: /, port: 8080}
          periodSeconds: 1
        volumeMounts:
        - {name: certificate, mountPath: /certificate}
      volumes:
      - name: certificate
        secret: {secretName: certificate}
---
apiVersion: v1
kind: Service
metadata: {name: webhook}
spec:
  selector: {app: webhook}
  ports:
  - {name: https, port: 443, targetPort: https}
