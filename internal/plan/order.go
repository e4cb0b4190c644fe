package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// isJudge reports whether an object makes the API server refuse or change other writes, without a webhook.
func isJudge(ref object.Ref) bool {
	return ref.Is(object.Quota, object.LimitRange) ||
		(ref.Group == object.ValidatingWebhooks.Group && !ref.IsWebhookConfiguration())
}

// changesJudges reports whether the run changes the release's own policies or quotas.
func changesJudges(a *Analysis) bool {
	return slices.ContainsFunc(a.Targets, func(t *Target) bool { return isJudge(t.Ref) && t.writes() }) ||
		slices.ContainsFunc(a.Dropped, func(dropped Dropped) bool {
			return isJudge(dropped.Ref) && dropped.Action == Delete
		})
}

// hasRival reports whether an object that the run prunes could hold what the target needs.
func (a *Analysis) hasRival(t *Target) bool {
	return slices.ContainsFunc(a.Dropped, func(dropped Dropped) bool {
		return dropped.Action == Delete && dropped.Stage == Prune && dropped.Ref.GroupKind() == t.Ref.GroupKind()
	})
}

// orderByNeed moves a delete or a write ahead of the writes that it would otherwise be in the way of.
func orderByNeed(a *Analysis) {
	for i := range a.Dropped {
		if dropped := &a.Dropped[i]; isJudge(dropped.Ref) && dropped.Action == Delete {
			dropped.Stage = Config
		}
	}
	for _, t := range a.Targets {
		refusal := a.Snapshot.Replies[t.Ref].Refusal
		if refusal == "" || !t.writes() || !slices.Contains(MovableStages, t.Stage) {
			continue
		}
		for i := range a.Dropped {
			dropped := &a.Dropped[i]
			if dropped.Action == Delete && t.Stage.Before(dropped.Stage) && holdsWhatIsRefused(dropped.Live, t, refusal) {
				dropped.Stage, dropped.Reason = t.Stage, fmt.Sprintf("%s; %s needs what it holds", dropped.Reason, t.Ref)
			}
		}
		t.goesSecond = slices.ContainsFunc(a.Targets, func(other *Target) bool {
			return other != t && other.writes() && other.Live != nil && holdsWhatIsRefused(other.Live, t, refusal)
		})
	}
}

var refusedValue = regexp.MustCompile(`Invalid value: (?:\[\]string\{|\[)?"?([^\s"]+?)"?[\]}]?: `)

// holdsWhatIsRefused reports whether a refusal names a live object, a value that it has, or a quota that it uses.
func holdsWhatIsRefused(live *object.Object, t *Target, refusal string) bool {
	if object.KindOf(live) != t.Ref.GroupKind() {
		return false
	}
	if strings.Contains(refusal, "exceeded quota") {
		return live.GetNamespace() == t.Ref.Namespace
	}
	if value := refusedValue.FindStringSubmatch(refusal); value != nil && hasValue(live.Object["spec"], value[1]) {
		return true
	}
	return regexp.MustCompile(`[\s"'/]` + regexp.QuoteMeta(live.GetName()) + `([\s"',]|\.?$)`).MatchString(refusal)
}

// hasValue reports whether a text or a number lies anywhere in decoded JSON.
func hasValue(content any, value string) bool {
	switch typed := content.(type) {
	case map[string]any:
		for _, nested := range typed {
			if hasValue(nested, value) {
				return true
			}
		}
		return false
	case []any:
		return slices.ContainsFunc(typed, func(nested any) bool { return hasValue(nested, value) })
	}
	return fmt.Sprint(content) == value
}

// advanceWhatServersNeed writes a custom resource before the wait for a server that mounts the Secret issued for it.
func advanceWhatServersNeed(a *Analysis) {
	for _, secret := range missingServerSecrets(a) {
		for _, t := range a.Targets {
			issues := hasValue(t.Object.Object["spec"], secret.Name) || strings.HasPrefix(secret.Name, t.Ref.Name)
			if issues && (t.Ref.Namespace == secret.Namespace || t.Ref.Namespace == "") {
				advance(a, t)
			}
		}
	}
}

// advance also takes along the resources that one names, as a Certificate names its Issuer.
func advance(a *Analysis, t *Target) {
	if !t.OwnKind || t.Stage != Resources || t.Action == Postpone {
		return
	}
	t.Stage, t.advanced = Config, true
	if t.writes() {
		t.Reason += "; a webhook's server needs it"
	}
	for _, other := range a.Targets {
		// The name may also be that of a Secret which the other is issued for, as with the CA of an Issuer.
		secret := object.String(other.Object.Object, "spec", "secretName")
		if other.OwnKind && (hasValue(t.Object.Object["spec"], other.Ref.Name) ||
			(secret != "" && hasValue(t.Object.Object["spec"], secret))) {
			advance(a, other)
		}
	}
}

// missingServerSecrets returns the Secrets that servers mount, and that are not known to hold anything.
func missingServerSecrets(a *Analysis) (secrets []object.Ref) {
	for _, server := range a.Servers {
		for _, workload := range server.Workloads {
			for _, mount := range object.Mounts(a.Target(workload).Object) {
				if mount.Is(object.Secret) && lacksData(a, mount) {
					secrets = append(secrets, mount)
				}
			}
		}
	}
	return secrets
}

// delayMutatedPods creates pods only once the release's mutating webhook can change them, unless its server needs them.
func delayMutatedPods(a *Analysis) {
	for _, hook := range a.Remaining {
		if !hook.Mutating() || (hook.InService() && a.Outage(hook) == "" && !losesServer(a, hook)) {
			continue
		}
		if shipped := a.finalWebhook(hook); len(shipped.Spec.Rules) > 0 {
			hook = shipped
		}
		for _, t := range a.Targets {
			makesPods := t.Ref.IsWorkload() && t.writes() && t.Stage == Workloads &&
				(t.startsAnew() || t.changes("spec.template"))
			if !makesPods || t.Object.GetAnnotations()[object.StageAnnotation] != "" || a.serves(t) ||
				mayIssueCertificate(a, t) {
				continue
			}
			pod := a.Admission.kindRequest(webhook.Create, object.Pod, t.Ref.Namespace, object.PodLabels(t.Object))
			if hook.Guards(pod) || a.guardsWrite(hook, t) {
				t.Stage, t.Reason = Resources, t.Reason+"; once "+hook.Name+" can change it"
			}
		}
	}
}

// mayIssueCertificate reports whether a webhook may be waiting for something that the workload has the right to make.
func mayIssueCertificate(a *Analysis, t *Target) bool {
	return (len(missingServerSecrets(a)) > 0 && accountMayWrite(a, t, "secrets")) ||
		(slices.ContainsFunc(a.Remaining, webhook.Webhook.LacksCA) && accountMayWrite(a, t, configurationResources...))
}
