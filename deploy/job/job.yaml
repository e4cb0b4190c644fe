apiVersion: batch/v1
kind: Job
metadata:
  name: installer
  namespace: installer-system
  labels: {app.kubernetes.io/name: staged-installer}
  annotations:
    # Lets Flux create the Job anew when only its image changes.
    kustomize.toolkit.fluxcd.io/force: enabled
spec:
  backoffLimit: 3
  podFailurePolicy:
    rules:
    # Bad input: no retry will help.
    - action: FailJob
      onExitCodes: {operator: In, values: [2]}
    # A drain or an eviction is not the release's failure.
    - action: Ignore
      onPodConditions: [{type: DisruptionTarget, status: "True"}]
  template:
    metadata:
      labels: {app.kubernetes.io/name: staged-installer}
    spec:
      restartPolicy: Never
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
        args: [apply, --config=/etc/installer/installer.yaml, --termination-log=/dev/termination-log]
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
