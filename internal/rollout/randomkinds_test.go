package rollout_test

// kind is an object with slots. Any choice of one text for each slot is valid.
type kind struct {
	text  string
	slots [][]string
	// edits are what people do to it. One that the server refuses is left out.
	edits []string
}

var kinds = []kind{
	{
		named("v1", "ConfigMap", "a", "%s data: {%s}"), [][]string{{"", "", "immutable: true,"}, {"a: x", "a: z", "a: x, b: x", ""}},
		[]string{`data: {a: mine}`, `data: {a: null}`, `data: {c: mine}`},
	},
	{
		named("v1", "Secret", "a", "%s stringData: {%s}"), [][]string{{"", "type: a.test/b,", "immutable: true,"}, {"a: x", "b: z"}},
		[]string{`stringData: {a: mine}`},
	},
	{
		service("web", "%s ports: [%s]"), [][]string{
			{"", "clusterIP: None,", "type: NodePort,", "type: LoadBalancer, externalTrafficPolicy: Local,",
				"type: ExternalName, externalName: a.test,", "sessionAffinity: ClientIP,"},
			{"{name: web, port: 80}", "{name: web, port: 81}", "{name: other, port: 80}", "{name: web, port: 80}, {name: dns, port: 53, protocol: UDP}"},
		},
		[]string{`[{op: replace, path: /spec/ports/0/port, value: 90}]`, `spec: {type: NodePort}`, `[{op: replace, path: /spec/ports/0/name, value: mine}]`},
	},
	{
		workload("Deployment", "%s", "%s %s", "%s %s"), [][]string{
			{"", "replicas: 2,", "strategy: {type: Recreate},", "strategy: {rollingUpdate: {maxSurge: 2}},"},
			{"", "serviceAccountName: a,", "serviceAccountName: b,"},
			{"", "volumes: [{name: v}],", "volumes: [{name: v, configMap: {name: a}}],", "volumes: [{name: v, secret: {secretName: a}}],"},
			{"", "env: [{name: A, value: a}],", "env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}],"},
			{"", "readinessProbe: {httpGet: {port: 80}}", "readinessProbe: {tcpSocket: {port: 80}}", "resources: {limits: {cpu: 0.5}}"},
		},
		[]string{
			`spec: {replicas: 5}`, `spec: {strategy: {type: Recreate, rollingUpdate: null}}`,
			`[{op: add, path: ` + containers + `/env, value: [{name: A, valueFrom: {secretKeyRef: {name: a, key: a}}}]}]`,
			`[{op: add, path: ` + containers + `/readinessProbe, value: {exec: {command: [a]}}}]`,
			`[{op: add, path: ` + containers + `/resources, value: {requests: {cpu: "2"}, limits: {cpu: "2"}}}]`,
			`[{op: add, path: /spec/template/spec/volumes, value: [{name: v, hostPath: {path: /a}}]}]`,
		},
	},
	{
		statefulSet("%s %s", "%s"), [][]string{
			{"", "replicas: 1,", "podManagementPolicy: Parallel,", "serviceName: a,"}, {"", "updateStrategy: {type: OnDelete},", deleting}, {"1Gi", "2Gi"},
		},
		[]string{
			`spec: {replicas: 3}`, `spec: {updateStrategy: {rollingUpdate: {partition: 1}}}`,
			`spec: {ordinals: {start: 2}}`, `spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Retain}}`, `spec: {` + deleting + `}`,
		},
	},
	{
		named("batch/v1", "CronJob", "a", `spec: {schedule: "%s", jobTemplate: {spec: {template: {spec: {restartPolicy: %s, containers: [{name: a, image: a}]}}}}}`),
		[][]string{{"@daily", "@hourly"}, {"Never", "OnFailure"}}, []string{`spec: {suspend: true, schedule: "@weekly"}`},
	},
	{budget("%s"), [][]string{{"minAvailable: 1", "maxUnavailable: 1"}}, []string{`spec: {minAvailable: null, maxUnavailable: 2}`}},
	{
		named("rbac.authorization.k8s.io/v1", "RoleBinding", "a", "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %s, name: %s}, subjects: [%s]"),
		[][]string{{"Role", "ClusterRole"}, {"a", "b"}, {"", "{kind: User, name: a}"}}, []string{`subjects: [{kind: User, name: mine}]`},
	},
	{
		named("networking.k8s.io/v1", "Ingress", "a", "spec: {defaultBackend: {%s}}"),
		[][]string{{"service: {name: a, port: {number: 80}}", "service: {name: a, port: {name: web}}", "resource: {kind: A, name: a}"}},
		[]string{`spec: {defaultBackend: {service: null, resource: {kind: B, name: b}}}`},
	},
	{
		named("networking.k8s.io/v1", "NetworkPolicy", "a", "spec: {podSelector: {%s}, %s}"),
		[][]string{{"", "matchLabels: {a: b}"}, {"", "egress: [{}]", "policyTypes: [Egress]"}}, []string{`spec: {podSelector: {matchLabels: {c: d}}}`},
	},
	{claim(claimSpec("%s") + "%s"), [][]string{{"1Gi", "1Gi", "2Gi"}, {"", "", "", ", volumeMode: Block"}}, []string{bound}},
	{driver("%s"), [][]string{{"attachRequired: false", "attachRequired: true", "podInfoOnMount: true", "volumeLifecycleModes: [Ephemeral]"}}, nil},
	{named("scheduling.k8s.io/v1", "PriorityClass", "NAME", "value: %s"), [][]string{{"1", "2", "1, preemptionPolicy: Never"}}, nil},
	{named("node.k8s.io/v1", "RuntimeClass", "NAME", "handler: %s"), [][]string{{"a", "b"}}, nil},
	{
		named("batch/v1", "Job", "a", `spec: {%s template: {spec: {restartPolicy: Never, containers: [{name: a, image: %s}]}}}`),
		[][]string{{"", "backoffLimit: 2,", "completions: 1, completionMode: Indexed,", "ttlSecondsAfterFinished: 500,"}, {"a", "b"}}, nil,
	},
	{
		workload("DaemonSet", "%s", "%s", "%s"), [][]string{
			{"", "updateStrategy: {type: OnDelete},", "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}},"},
			{"", "hostNetwork: true,", "dnsPolicy: None, dnsConfig: {nameservers: [192.0.2.1]},", "initContainers: [{name: i, image: a}],",
				"securityContext: {seccompProfile: {type: Localhost, localhostProfile: a}},", "securityContext: {seccompProfile: {type: RuntimeDefault}},"},
			{"", "ports: [{name: web, containerPort: 80}]", "ports: [{name: web, containerPort: 81}]", "securityContext: {allowPrivilegeEscalation: false}"},
		},
		[]string{
			`[{op: add, path: ` + containers + `/securityContext, value: {privileged: true}}]`,
			`[{op: replace, path: ` + containers + `/name, value: mine}]`,
			`[{op: add, path: ` + containers + `/ports, value: [{name: web, containerPort: 90}]}]`,
			`spec: {updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 2}}}`,
		},
	},
	{
		named("apps/v1", "ReplicaSet", "a", "spec: {%s}"), [][]string{{
			"selector: {matchLabels: {a: a}}, " + template("a", "a"), "selector: {matchLabels: {a: a}}, replicas: 2, " + template("a", "b"),
			"selector: {matchLabels: {a: b}}, " + template("b", "a"),
		}}, []string{`spec: {replicas: 0}`},
	},
	{
		named("v1", "ReplicationController", "a", "spec: {%s %s}"),
		[][]string{{"", "replicas: 2,"}, {template("a", "a"), template("a", "b"), template("b", "a")}}, []string{`spec: {replicas: 3}`},
	},
	{
		named("v1", "Pod", "a", "spec: {%s containers: [{name: a, image: %s}]}"),
		[][]string{{"", "restartPolicy: OnFailure,", "activeDeadlineSeconds: 500,"}, {"a", "b", "a, args: [a]"}},
		[]string{`[{op: replace, path: /spec/containers/0/image, value: mine}]`, `spec: {activeDeadlineSeconds: 100}`},
	},
	{
		named("autoscaling/v2", "HorizontalPodAutoscaler", "a", `spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: other}, %s %s}`),
		[][]string{{"maxReplicas: 3,", "minReplicas: 2, maxReplicas: 4,"}, {"", "behavior: {scaleDown: {stabilizationWindowSeconds: 5}}",
			"metrics: [{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}}]"}},
		[]string{`spec: {minReplicas: 8, maxReplicas: 9}`},
	},
	{
		service("other", "%s ports: [%s]"), [][]string{
			{"", "type: NodePort, externalTrafficPolicy: Local,", "type: LoadBalancer, loadBalancerClass: a.test/a,",
				"type: LoadBalancer, allocateLoadBalancerNodePorts: false,", "ipFamilyPolicy: PreferDualStack,"},
			{"{port: 80}", "{port: 80, targetPort: web}", "{name: a, port: 53}, {name: b, port: 53, protocol: UDP}", "{name: b, port: 53}, {name: a, port: 54}"},
		},
		[]string{`spec: {type: LoadBalancer, externalTrafficPolicy: Local}`, `spec: {sessionAffinity: ClientIP}`, `spec: {type: ExternalName, externalName: a.test}`},
	},
	{
		named("discovery.k8s.io/v1", "EndpointSlice", "a", "%s"),
		[][]string{{"addressType: IPv4, endpoints: [{addresses: [192.0.2.1]}]", `addressType: IPv6, endpoints: [{addresses: ["2001:db8::1"]}]`}},
		[]string{`endpoints: []`},
	},
	{
		named("v1", "LimitRange", "a", "spec: {limits: [{type: Container, %s}]}"),
		[][]string{{"max: {memory: 1Gi}", "default: {memory: 1024Mi}", "min: {memory: 1Mi}"}}, []string{`spec: {limits: []}`},
	},
	{
		named("v1", "ResourceQuota", "a", "spec: {hard: {pods: %s}, %s}"),
		[][]string{{"5", "1000"}, {"", "scopes: [BestEffort]", "scopes: [Terminating]"}}, []string{`spec: {hard: {pods: 7}}`},
	},
	{
		named("v1", "ServiceAccount", "a", "%s"), [][]string{{"", "imagePullSecrets: [{name: a}]", "secrets: [{name: a}]", "automountServiceAccountToken: false"}},
		[]string{`imagePullSecrets: [{name: mine}]`, `secrets: [{name: mine}]`},
	},
	{
		named("rbac.authorization.k8s.io/v1", "ClusterRole", "NAME", "%s"),
		[][]string{{"rules: []", `rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`, "aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}"}},
		[]string{`rules: [{apiGroups: [""], resources: [pods], verbs: [list]}]`},
	},
	{
		named("storage.k8s.io/v1", "StorageClass", "NAME-other", "provisioner: a.test/a, %s"),
		[][]string{{"", "parameters: {a: b}", "parameters: {a: b, c: d}", "reclaimPolicy: Retain", "allowVolumeExpansion: true"}},
		[]string{`allowVolumeExpansion: false`},
	},
	{
		named("v1", "PersistentVolume", "NAME", "spec: {accessModes: [ReadWriteOnce], capacity: {storage: %s}, hostPath: {path: /tmp/a}, %s}"),
		[][]string{{"1Gi", "2Gi"}, {"", "persistentVolumeReclaimPolicy: Delete", "storageClassName: a"}},
		[]string{`spec: {persistentVolumeReclaimPolicy: Retain}`, `spec: {capacity: {storage: 5Gi}}`},
	},
	{named("networking.k8s.io/v1", "IngressClass", "NAME", "spec: {controller: a.test/%s}"), [][]string{{"a", "b", "a, parameters: {kind: A, name: a}"}}, nil},
	{named("coordination.k8s.io/v1", "Lease", "a", "spec: {%s}"), [][]string{{"", "leaseDurationSeconds: 5"}}, []string{`spec: {holderIdentity: mine}`}},
}

// Two edits are no patch.
const (
	bound   = "bound"
	deleted = "deleted"
)

// anyEdits can happen to an object of any kind.
var anyEdits = []string{
	deleted, `[{op: replace, path: /metadata/managedFields, value: [{}]}]`, `metadata: {annotations: {mine: a}}`, `metadata: {labels: null}`,
}

func template(label, image string) string {
	return `template: {metadata: {labels: {a: ` + label + `}}, spec: {containers: [{name: a, image: ` + image + `}]}}`
}
