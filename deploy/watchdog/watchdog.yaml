apiVersion: apps/v1
kind: Deployment
metadata:
  name: watchdog
  namespace: installer-system
  labels: {app.kubernetes.io/name: staged-installer}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: staged-installer, app.kubernetes.io/component: watchdog}
  template:
    metadata:
      labels: {app.kubernetes.io/name: staged-installer, app.kubernetes.io/component: watchdog}
    spec:
      serviceAccountName: watchdog
      # On different nodes wherever there are two. A cluster of one node still gets both.
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: DoNotSchedule
        nodeTaintsPolicy: Honor
        matchLabelKeys: [pod-template-hash]
        labelSelector:
          matchLabels: {app.kubernetes.io/name: staged-installer, app.kubernetes.io/component: watchdog}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      volumes:
      - name: scratch
        emptyDir: {sizeLimit: 1Gi}
      containers:
      - name: installer
        image: installer
        args: [watchdog, "--listen=:8080"]
        env:
        - name: INSTALLER_STATE_NAMESPACE
          valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
        - {name: XDG_CACHE_HOME, value: /tmp}
        volumeMounts:
        - {name: scratch, mountPath: /tmp}
        resources:
          requests: {cpu: 20m, memory: 96Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        ports:
        - {name: http, containerPort: 8080}
        readinessProbe:
          httpGet: {path: /readyz, port: http}
          periodSeconds: 2
        livenessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
