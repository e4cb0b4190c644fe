package object

import (
	"slices"
	"strconv"
	"strings"
)

// HookEvent is what makes a chart's hooks run. Each has a pre and a post phase, as in pre-install.
type HookEvent string

// The events.
const (
	OnInstall  HookEvent = "install"
	OnUpgrade  HookEvent = "upgrade"
	OnRollback HookEvent = "rollback"
	OnDelete   HookEvent = "delete"
	// OnFailure is Argo CD's SyncFail. No run has this event, so such a hook is never written.
	OnFailure HookEvent = "failure"
)

// Pre returns the phase before the event, as Helm's annotation names it.
func (e HookEvent) Pre() string { return "pre-" + string(e) }

// Post returns the phase after the event.
func (e HookEvent) Post() string { return "post-" + string(e) }

// Helm's delete policies.
const (
	BeforeHookCreation = "before-hook-creation"
	HookSucceeded      = "hook-succeeded"
	HookFailed         = "hook-failed"
)

// HookPhases returns the phases that an object's annotation lists.
func HookPhases(o *Object) []string {
	if phases := laterArgoPhases(o); phases != nil {
		return phases
	}
	return listedIn(o, "helm.sh/hook")
}

// argoPhases are those in which Argo CD runs a hook outside a sync that succeeds.
var argoPhases = map[string]string{"predelete": OnDelete.Pre(), "postdelete": OnDelete.Post(), "syncfail": OnFailure.Post()}

// laterArgoPhases is nil unless Argo CD would write an object only at a deletion, or after a failure.
func laterArgoPhases(o *Object) (phases []string) {
	for _, name := range listedIn(o, "argocd.argoproj.io/hook") {
		if phase, later := argoPhases[name]; later {
			phases = append(phases, phase)
		} else if name != "skip" {
			return nil
		}
	}
	return phases
}

// RunsOn reports whether an object is annotated with a phase of one of the events.
func RunsOn(o *Object, events ...HookEvent) bool {
	phases := HookPhases(o)
	return slices.ContainsFunc(events, func(event HookEvent) bool {
		return slices.Contains(phases, event.Pre()) || slices.Contains(phases, event.Post())
	})
}

// IsHook reports whether an object is written when an event occurs, and is not kept as it was shipped.
// Some kinds are ordinary whatever their annotation says: to delete them loses data, or to write them needs a gate.
func IsHook(o *Object) bool {
	return RunsOn(o, OnInstall, OnUpgrade, OnRollback, OnDelete, OnFailure) &&
		!RefOf(o).Is(CRD, Namespace, APIService, MutatingWebhooks, ValidatingWebhooks)
}

// HookWeight returns a hook's place in its phase. As in Helm, what is not a number counts as 0.
func HookWeight(o *Object) int {
	annotation := "helm.sh/hook-weight"
	if laterArgoPhases(o) != nil {
		annotation = "argocd.argoproj.io/sync-wave"
	}
	weight, _ := strconv.Atoi(String(o.Object, "metadata", "annotations", annotation))
	return weight
}

// HasDeletePolicy reports whether a hook has the policy.
func HasDeletePolicy(o *Object, policy string) bool {
	policies := listedIn(o, "helm.sh/hook-delete-policy")
	if laterArgoPhases(o) != nil {
		// Argo CD has the same policies, without the dashes.
		policies = listedIn(o, "argocd.argoproj.io/hook-delete-policy")
		if slices.Contains(policies, strings.ReplaceAll(policy, "-", "")) {
			return true
		}
	}
	return slices.Contains(policies, policy) || (len(policies) == 0 && policy == BeforeHookCreation)
}

func listedIn(o *Object, annotation string) []string {
	text := strings.ToLower(String(o.Object, "metadata", "annotations", annotation))
	return strings.Fields(strings.ReplaceAll(text, ",", " "))
}

// IsLaterHook reports whether an object is a hook that has no part in an install or an upgrade.
func IsLaterHook(o *Object) bool { return IsHook(o) && !RunsOn(o, OnInstall, OnUpgrade) }
