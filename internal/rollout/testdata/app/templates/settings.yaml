apiVersion: v1
kind: ConfigMap
metadata:
  name: app
data:
  level: {{ .Values.level | quote }}
  site: {{ dig "data" "name" "none" (lookup "v1" "ConfigMap" .Release.Namespace "site") | quote }}
  cluster: "{{ .Capabilities.KubeVersion.Version }} {{ .Capabilities.APIVersions.Has "apps/v1/Deployment" }}"
  unserved: "{{ lookup "absent.test/v1" "Thing" "" "" | len }}"
