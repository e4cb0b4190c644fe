package fields

import (
	"cmp"
	"path"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/staged-installer/installer/internal/object"
)

// defaults are the values that the server gives to a field of that name in a pod template, a Service or a binding.
var defaults = map[string]any{
	"replicas": int64(1), "dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler",
	"terminationGracePeriodSeconds": int64(30), "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File",
	"protocol": "TCP", "defaultMode": int64(0o644), "divisor": "0", "expirationSeconds": int64(3600), "volumeMode": "Filesystem",
	"timeoutSeconds": int64(1), "periodSeconds": int64(10), "successThreshold": int64(1), "failureThreshold": int64(3), "scheme": "HTTP",
	"apiVersion": "v1", "apiGroup": rbacv1.GroupName, "sessionAffinity": "None", "revisionHistoryLimit": int64(10), "progressDeadlineSeconds": int64(600),
}

// withoutDefaults returns a value of an object without what is blank or a default. It is nil if that leaves nothing.
func withoutDefaults(value any, path object.FieldPath, o *object.Object) any {
	parent, _ := path[:max(len(path)-1, 0)].In(o).(map[string]any)
	if !object.RefOf(o).IsBuiltIn() {
		return value
	}
	return trimmed(value, path.LastName(), parent)
}

func trimmed(value any, name string, parent map[string]any) any {
	switch typed := value.(type) {
	case map[string]any:
		fields := map[string]any{}
		for key, item := range typed {
			if item = trimmed(item, key, typed); item != nil {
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
			items = append(items, cmp.Or(trimmed(item, "", nil), item))
		}
		if items == nil {
			return nil
		}
		return items
	}
	if name != "" && (value == "" || value == defaultOf(name, parent) || (value == false && isFalseUnlessSet(name))) {
		return nil
	}
	return value
}

func isFalseUnlessSet(name string) bool {
	return slices.Contains([]string{"hostNetwork", "hostPID", "hostIPC", "readOnly", "stdin", "tty", "paused", "publishNotReadyAddresses"}, name)
}

func defaultOf(name string, parent map[string]any) any {
	switch name {
	case "serviceAccount":
		return parent["serviceAccountName"]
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
	return defaults[name]
}
