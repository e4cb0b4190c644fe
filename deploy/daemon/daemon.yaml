apiVersion: apps/v1
kind: Deployment
metadata:
  name: installer
  namespace: installer-system
  labels: {app.kubernetes.io/name: staged-installer}
spec:
  replicas: 1
  # A new pod is Ready once its config is installed, which needs the old leader gone.
  # A rolling update would keep that leader until the new pod is Ready.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: staged-installer, app.kubernetes.io/component: daemon}
  template:
    metadata:
      labels: {app.kubernetes.io/name: staged-installer, app.kubernetes.io/component: daemon}
    spec:
      serviceAccountName: installer
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      volumes:
      - name: config
        configMap: {name: installer}
      - name: scratch
        emptyDir: {sizeLimit: 1Gi}
      containers:
      - name: installer
        image: installer
        args: [run, --config=/etc/installer/installer.yaml, "--listen=:8080"]
        env:
        - name: INSTALLER_STATE_NAMESPACE
          valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
        - {name: XDG_CACHE_HOME, value: /tmp}
        volumeMounts:
        - {name: config, mountPath: /etc/installer, readOnly: true}
        - {name: scratch, mountPath: /tmp}
        resources:
          requests: {cpu: 50m, memory: 128Mi}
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
