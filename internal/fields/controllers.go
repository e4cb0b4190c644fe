package fields

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// These are the fields that controllers fill in.

func (w *Write) composeConversion(whole part) {
	client := []string{"spec", "conversion", "webhook", "clientConfig"}
	if object.Map(w.Send.Object, client...) != nil {
		whole.cedeCA(w.ClaimsCA, append(client, "caBundle")...)
		if object.Map(w.Send.Object, append(client, "service")...) != nil {
			whole.cedeToController(append(client, "service", "path")...)
		}
		// The server refuses a URL beside a Service, and an apply cannot remove what a person has set.
		for field, other := range map[string]string{"url": "service", "service": "url"} {
			if shipped := object.Value(w.Send.Object, append(client, field)...); shipped != nil &&
				object.Value(whole.live, append(client, other)...) != nil {
				w.patchFirst(shipped, append(client, field)...)
				w.patchFirst(nil, append(client, other)...)
			}
		}
		return
	}
	// The injected CA would keep the webhook block alive, and the server refuses that beside None.
	previous := whole.owners.Others(object.FieldPath{}.Field("spec", "conversion", "strategy"))
	if object.Map(whole.live, client...) != nil && len(previous) == 0 {
		w.patchFirst("None", "spec", "conversion", "strategy")
		w.patchFirst(nil, "spec", "conversion", "webhook")
	}
}

func (w *Write) composeWorkload(whole part) {
	if _, autoscaled := w.autoscaledReplicas(); autoscaled {
		whole.keepLive("spec", "replicas")
	}
	// The server's default rollingUpdate block has no owner, so no apply can remove it.
	for _, field := range []string{"strategy", "updateStrategy"} {
		wanted := object.String(w.Send.Object, "spec", field, "type")
		if wanted != "" && wanted != "RollingUpdate" && object.Map(whole.live, "spec", field, "rollingUpdate") != nil {
			w.patchFirst(wanted, "spec", field, "type")
			w.patchFirst(nil, "spec", field, "rollingUpdate")
		}
	}
}

// autoscaledReplicas returns the size that an HPA chose. An HPA never acts on a workload at zero.
func (w *Write) autoscaledReplicas() (int64, bool) {
	if w.Live == nil || w.Autoscaler == nil {
		return 0, false
	}
	replicas := object.Int(w.Live.Object, 1, "spec", "replicas")
	if w.Rules.Spread && replicas < 2 {
		return 0, false // Exit 0 must not come before the HPA has reached its new minimum.
	}
	// An operator that owns the HPA, such as KEDA, scales to zero on purpose.
	return replicas, replicas > 0 || len(w.Autoscaler.GetOwnerReferences()) > 0
}

// part is a piece of an object, as it will be sent and as it is live.
type part struct {
	owners     Owners
	path       object.FieldPath
	send, live map[string]any
}

// keepLive leaves a field as it is. Merely omitting it would remove it if no one else owns it.
func (f part) keepLive(path ...string) {
	value := object.Value(f.live, path...)
	if value == nil || len(f.owners.Others(f.path.Field(path...))) > 0 || !f.owners.Ours(f.path.Field(path...)) {
		object.Remove(f.send, path...)
		return
	}
	object.Set(f.send, value, path...)
}

// cedeToController omits a field that a program has written.
func (f part) cedeToController(path ...string) {
	if slices.ContainsFunc(f.owners.Others(f.path.Field(path...)), object.IsController) {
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
