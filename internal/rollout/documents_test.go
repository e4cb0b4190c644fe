package rollout_test

func named(apiVersion, kind, name, fields string) string {
	return `{apiVersion: ` + apiVersion + `, kind: ` + kind + `, metadata: {name: ` + name + `}, ` + fields + `}`
}

func configMap(name, data string) string { return named("v1", "ConfigMap", name, `data: {`+data+`}`) }

func service(name, spec string) string { return named("v1", "Service", name, `spec: {`+spec+`}`) }

func workload(kind, spec, pod, container string) string {
	return named("apps/v1", kind, "app", `spec: {`+spec+` selector: {matchLabels: {app: app}},
		template: {metadata: {labels: {app: app}}, spec: {`+pod+` containers: [{name: app, image: app, `+container+`}]}}}`)
}

func deployment(pod, container string) string { return workload("Deployment", "", pod, container) }

const lateClass = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: NAME},
	provisioner: a.test/none, volumeBindingMode: WaitForFirstConsumer, allowVolumeExpansion: true}`

func claimSpec(size string) string {
	return `storageClassName: NAME, accessModes: [ReadWriteOnce], resources: {requests: {storage: ` + size + `}}`
}

func claim(spec string) string {
	return named("v1", "PersistentVolumeClaim", "data", `spec: {`+spec+`}`)
}

func statefulSet(spec, size string) string {
	return workload("StatefulSet", spec+` volumeClaimTemplates: [{metadata: {name: data}, spec: {`+claimSpec(size)+`}}],`, "", "")
}
