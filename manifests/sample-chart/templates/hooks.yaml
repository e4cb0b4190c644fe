apiVersion: v1
kind: ServiceAccount
metadata:
  name: hooks
  annotations:
    helm.sh/hook: pre-install,pre-upgrade,pre-rollback
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
---
apiVersion: batch/v1
kind: Job
metadata:
  name: prepare
  annotations:
    helm.sh/hook: pre-install,pre-upgrade,pre-rollback
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: hooks
      containers:
      - name: prepare
        image: {{ .Values.image }}
        command: [sh, -c, {{ .Values.prepare | quote }}]
---
# It can start only while the release's Secret exists.
apiVersion: batch/v1
kind: Job
metadata:
  name: log-in
  annotations:
    helm.sh/hook: post-install,pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: log-in
        image: {{ .Values.image }}
        command: [sh, -c, 'test -n "$PASSWORD"']
        env:
        - name: PASSWORD
          valueFrom:
            secretKeyRef: {name: password, key: password}
---
apiVersion: v1
kind: Pod
metadata:
  name: test
  annotations:
    helm.sh/hook: test
spec:
  restartPolicy: Never
  containers:
  - name: test
    image: {{ .Values.image }}
    command: ["true"]
