package fields

import (
	"cmp"
	"path"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/staged-installer/installer/internal/object"
)

// defaults are the values that the server gives to a field of that name. One that is lacking here makes an adoption ask about it.
var defaults = map[string]any{
	"replicas": int64(1), "dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler",
	"terminationGracePeriodSeconds": int64(30), "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File",
	"protocol": "TCP", "defaultMode": int64(0o644), "divisor": "0", "expirationSeconds": int64(3600), "volumeMode": "Filesystem",
	"timeoutSeconds": int64(1), "periodSeconds": int64(10), "successThreshold": int64(1), "failureThreshold": int64(3), "scheme": "HTTP",
	"failurePolicy": "Fail", "scope": "*", "apiVersion": "v1", "apiGroup": rbacv1.GroupName, "sessionAffinity": "None", "revisionHistoryLimit": int64(10), "progressDeadlineSeconds": int64(600),
}

// defaultsOfKinds are those that hold for one kind alone.
var defaultsOfKinds = map[string]map[string]any{
	"Service": {
		"type": "ClusterIP", "internalTrafficPolicy": "Cluster", "externalTrafficPolicy": "Cluster", "allocateLoadBalancerNodePorts": true,
		"ipFamilyPolicy": "SingleStack", "timeoutSeconds": int64(10800),
	},
	"Deployment": {"type": "RollingUpdate", "maxSurge": "25%", "maxUnavailable": "25%"},
	"DaemonSet":  {"type": "RollingUpdate", "maxSurge": int64(0), "maxUnavailable": int64(1)},
	"StatefulSet": {
		"type": "RollingUpdate", "partition": int64(0), "maxUnavailable": int64(1), "podManagementPolicy": "OrderedReady",
		"whenDeleted": "Retain", "whenScaled": "Retain", "kind": "PersistentVolumeClaim", "phase": "Pending",
	},
	"CronJob":                 {"concurrencyPolicy": "Allow", "suspend": false, "successfulJobsHistoryLimit": int64(3), "failedJobsHistoryLimit": int64(1)},
	"Pod":                     {"enableServiceLinks": true},
	"HorizontalPodAutoscaler": {"minReplicas": int64(1)},
	"PriorityClass":           {"preemptionPolicy": "PreemptLowerPriority"},
	"StorageClass":            {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
	"IngressClass":            {"scope": "Cluster"},
	"APIService":              {"port": int64(443)},
	"CSIDriver": {
		"attachRequired": true, "podInfoOnMount": false, "requiresRepublish": false, "storageCapacity": false, "seLinuxMount": false,
		"fsGroupPolicy": "ReadWriteOnceWithFSType",
	},
}

var types = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(admissionv1.AddToScheme, appsv1.AddToScheme, autoscalingv2.AddToScheme, batchv1.AddToScheme, corev1.AddToScheme,
		networkingv1.AddToScheme, policyv1.AddToScheme, rbacv1.AddToScheme, schedulingv1.AddToScheme, storagev1.AddToScheme)
	_ = builder.AddToScheme(scheme) // Kubernetes' own types never clash.
	return scheme
})

// asStored drops each zero that the server does not store, such as hostNetwork: false. It keeps those that count, such as runAsUser: 0.
func asStored(o *object.Object) *object.Object {
	typed, err := types().New(o.GroupVersionKind())
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, typed) != nil {
		return o
	}
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(typed) // It has just been made from such fields.
	return &object.Object{Object: fields}
}

// withoutDefaults returns a value of an object without what is blank or a default. It is nil if that leaves nothing.
func withoutDefaults(value any, path object.FieldPath, o *object.Object) any {
	parent, _ := path[:max(len(path)-1, 0)].In(o).(map[string]any)
	if !object.RefOf(o).IsBuiltIn() {
		return value
	}
	return trimmed(o.GetKind(), value, path.LastName(), parent)
}

func trimmed(kind string, value any, name string, parent map[string]any) any {
	switch typed := value.(type) {
	case map[string]any:
		fields := map[string]any{}
		for key, item := range typed {
			if item = trimmed(kind, item, key, typed); item != nil {
				fields[key] = item
			}
		}
		// An empty selector selects all, and an emptyDir is a volume.
		if len(fields) == 0 && name != "" && name != "emptyDir" && !strings.HasSuffix(name, "Selector") {
			return nil
		}
		return fields
	case []any:
		var items []any
		for _, item := range typed {
			items = append(items, trimmed(kind, item, "", nil))
		}
		if items == nil || (name == "policyTypes" && len(items) == 1+min(len(object.Maps(parent, "egress")), 1) && items[0] == "Ingress") {
			return nil
		}
		return items
	}
	if name != "" && (value == "" || value == defaultOf(kind, name, parent)) {
		return nil
	}
	return value
}

func defaultOf(kind, name string, parent map[string]any) any {
	switch name {
	case "serviceAccount":
		return parent["serviceAccountName"]
	case "targetPort":
		return parent["port"]
	case "imagePullPolicy":
		image, _, hasDigest := strings.Cut(path.Base(object.String(parent, "image")), "@")
		if _, tag, _ := strings.Cut(image, ":"); tag == "latest" || (tag == "" && !hasDigest) {
			return "Always"
		}
		return "IfNotPresent"
	case "path":
		if parent["port"] != nil {
			return "/"
		}
	}
	return cmp.Or(defaultsOfKinds[kind][name], defaults[name])
}
