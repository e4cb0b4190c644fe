package plan

import (
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// compose sets what is sent for a target: the shipped object, less what others rightly own.
func (t *Target) compose() {
	if t.Ref.IsWebhookConfiguration() {
		t.Send = ComposeWebhooks(t.configurationWrite(), t.Live, t.manager, false)
		return
	}
	if t.Ref.Is(object.CRD) && len(t.Rules.Ignored) == 0 {
		t.Send = copyExceptVersions(t.Object)
	} else {
		t.Send = t.Object.DeepCopy()
	}
	whole := part{owners: t.owners(), send: t.Send.Object, live: t.owners().fields()}
	switch t.Ref.GroupKind() {
	case object.ConfigMap, object.Secret:
		t.composeData()
	case object.CRD:
		t.composeConversion(whole)
	case object.APIService:
		whole.cedeCA(t.claimsCA, "spec", "caBundle")
		if object.String(whole.live, "spec", "caBundle") != "" {
			// The server refuses this field beside a CA.
			whole.cedeToController("spec", "insecureSkipTLSVerify")
		}
	case object.VolumeClaim, object.Volume, object.StatefulSet:
		t.keepVolumes(whole)
	case object.ClusterRole:
		if object.Value(t.Send.Object, "aggregationRule") != nil {
			delete(t.Send.Object, "rules")
		}
	}
	if t.Ref.IsWorkload() && t.Live != nil {
		t.composeWorkload(whole)
	}
	keepIgnored(t.Send, t.Live, t.Rules.Ignored)
}

// keepIgnored gives the ignored fields their live values, if there is a live object.
func keepIgnored(send, live *object.Object, ignored []object.Pointer) {
	for _, pointer := range ignored {
		if live != nil {
			pointer.CopyField(send.Object, live.DeepCopy().Object)
		}
	}
}

// copyExceptVersions shares the schemas, which are most of a release's bytes.
func copyExceptVersions(crd *object.Object) *object.Object {
	rest := &object.Object{Object: maps.Clone(crd.Object)}
	spec := maps.Clone(object.Map(crd.Object, "spec"))
	versions, hasVersions := spec["versions"]
	if !hasVersions {
		return crd.DeepCopy()
	}
	delete(spec, "versions")
	rest.Object["spec"] = spec
	rest = rest.DeepCopy()
	object.Set(rest.Object, versions, "spec", "versions")
	return rest
}

func (t *Target) composeConversion(whole part) {
	client := []string{"spec", "conversion", "webhook", "clientConfig"}
	if object.Map(t.Send.Object, client...) != nil {
		whole.cedeCA(t.claimsCA, append(client, "caBundle")...)
		if object.Map(t.Send.Object, append(client, "service")...) != nil {
			whole.cedeToController(append(client, "service", "path")...)
		}
		// The server refuses a URL beside a Service, and an apply cannot remove what a person has set.
		for field, other := range map[string]string{"url": "service", "service": "url"} {
			if shipped := object.Value(t.Send.Object, append(client, field)...); shipped != nil &&
				object.Value(whole.live, append(client, other)...) != nil {
				t.patchFirst(shipped, append(client, field)...)
				t.patchFirst(nil, append(client, other)...)
			}
		}
		return
	}
	// The injected CA would keep the webhook block alive, and the server refuses that beside None.
	previous := whole.owners.foreign(object.FieldPath{}.Field("spec", "conversion", "strategy"))
	if object.Map(whole.live, client...) != nil && len(previous) == 0 {
		t.patchFirst("None", "spec", "conversion", "strategy")
		t.patchFirst(nil, "spec", "conversion", "webhook")
	}
}

func (t *Target) composeWorkload(whole part) {
	if _, autoscaled := t.autoscaledReplicas(); autoscaled {
		whole.keepLive("spec", "replicas")
	}
	// The server's default rollingUpdate block has no owner, so no apply can remove it.
	for _, field := range []string{"strategy", "updateStrategy"} {
		wanted := object.String(t.Send.Object, "spec", field, "type")
		if wanted != "" && wanted != "RollingUpdate" && object.Map(whole.live, "spec", field, "rollingUpdate") != nil {
			t.patchFirst(wanted, "spec", field, "type")
			t.patchFirst(nil, "spec", field, "rollingUpdate")
		}
	}
	if t.Adopting {
		t.Overwrites = append(t.Overwrites, registryChanges(t)...)
	}
}

// patchFirst sets a field, or removes it for nil, in the merge patch that precedes the apply.
func (t *Target) patchFirst(value any, path ...string) {
	if t.before == nil {
		t.before = map[string]any{}
	}
	object.Set(t.before, value, path...)
}

// autoscaledReplicas returns the size that an HPA chose. An HPA never acts on a workload at zero.
func (t *Target) autoscaledReplicas() (int64, bool) {
	if t.Live == nil || t.autoscaler == nil {
		return 0, false
	}
	replicas := object.Int(t.Live.Object, 1, "spec", "replicas")
	if t.Rules.Spread && replicas < 2 {
		return 0, false // Exit 0 must not come before the HPA has reached its new minimum.
	}
	// An operator that owns the HPA, such as KEDA, scales to zero on purpose.
	return replicas, replicas > 0 || len(t.autoscaler.GetOwnerReferences()) > 0
}

// part is a piece of an object, as it will be sent and as it is live.
type part struct {
	owners     owners
	path       object.FieldPath
	send, live map[string]any
}

// keepLive leaves a field as it is. Merely omitting it would remove it if no one else owns it.
func (f part) keepLive(path ...string) {
	value := object.Value(f.live, path...)
	if value == nil || len(f.owners.foreign(f.path.Field(path...))) > 0 || !f.owners.ours(f.path.Field(path...)) {
		object.Remove(f.send, path...)
		return
	}
	object.Set(f.send, value, path...)
}

// cedeToController omits a field that a program has written.
func (f part) cedeToController(path ...string) {
	if slices.ContainsFunc(f.owners.foreign(f.path.Field(path...)), object.IsController) {
		object.Remove(f.send, path...)
	}
}

// cedeCA never sends a placeholder, and never removes a CA that works. A shipped CA yields unless it is claimed.
func (f part) cedeCA(claimed bool, path ...string) {
	switch {
	case webhook.ValidCA(object.String(f.send, path...)):
		if !claimed {
			f.cedeToController(path...)
		}
	case webhook.ValidCA(object.String(f.live, path...)):
		f.keepLive(path...)
	default:
		object.Remove(f.send, path...)
	}
}
