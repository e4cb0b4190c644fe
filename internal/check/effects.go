package check

import (
	"cmp"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/webhook"
)

// effects finds what the release asks for and a write will not bring about.
func effects(a *planner.Analysis) (findings Findings) {
	for _, t := range a.Targets {
		if stuck := cmp.Or(t.Deadlock, t.Stuck); stuck != "" {
			findings = append(findings, Finding{InvalidObject, Error, t.Ref.String(), t.Origin + ": " + stuck,
				"keep the present value, or give the object a new name and move its data yourself"})
		}
		if len(t.NotApplied) > 0 {
			findings = append(findings, NotApplied(t.Ref, t.NotApplied))
		}
		if t.Live == nil {
			continue
		}
		// A run that writes the object reports these two from what it then sees.
		if t.Action == "" && t.Ref.KeepsPodsRunning() && health.Of(t.Live).Manual != "" {
			findings = append(findings, ManualRollout(t.Ref, health.Of(t.Live).Manual))
		}
		if t.Action == "" && t.Ref.IsWebhookConfiguration() {
			findings = append(findings, overwrittenSelectors(t)...)
		}
		if t.LeavesOldPods() {
			findings = append(findings, ManualRollout(t.Ref, "its pod template changes, and its controller replaces no pod for that"))
		}
		if t.Action != "" && t.Ref.Is(object.StatefulSet) {
			findings = append(findings, unresizedClaims(t)...)
		}
	}
	return findings
}

// NotApplied is the finding for fields that do not have the shipped value after a write.
func NotApplied(ref object.Ref, fields []string) Finding {
	const most = 5
	named := strings.Join(fields[:min(len(fields), most)], ", ")
	if len(fields) > most {
		named += fmt.Sprintf(" and %d more", len(fields)-most)
	}
	return Finding{FieldNotApplied, Warning, ref.String(), "the cluster does not keep what the release says for " + named,
		"look for a feature gate, a mutating webhook or a controller that sets it, or list the path under ignore"}
}

// ManualRollout is the finding for a rollout that only a person can finish.
func ManualRollout(ref object.Ref, why string) Finding {
	fix := "delete the old pods when it suits you, or lower the partition; kubectl describe " + kubectlName(ref)
	if ref.Is(object.Deployment) {
		fix = "take spec.paused out of the release, or run kubectl rollout resume " + kubectlName(ref)
	}
	return Finding{RolloutManual, Warning, ref.String(), why, fix}
}

func overwrittenSelectors(t *order.Target) (findings Findings) {
	for _, shipped := range webhook.Webhooks(t.Object) {
		if live, exists := webhook.Find(t.Live, shipped.Name); exists && len(t.Rules.Ignored) == 0 {
			if fields := live.LacksSelectors(shipped); len(fields) > 0 {
				findings = append(findings, NotApplied(t.Ref, fields))
			}
		}
	}
	return findings
}

func unresizedClaims(t *order.Target) (findings Findings) {
	live, _ := object.As[appsv1.StatefulSet](t.Live.Object)
	shipped, _ := object.As[appsv1.StatefulSet](t.Object.Object)
	before := map[string]corev1.ResourceList{}
	for _, template := range live.Spec.VolumeClaimTemplates {
		before[template.Name] = template.Spec.Resources.Requests
	}
	for _, template := range shipped.Spec.VolumeClaimTemplates {
		old, existed := before[template.Name]
		size := template.Spec.Resources.Requests.Storage()
		if !existed || size.Equal(*old.Storage()) || ptr.Deref(live.Spec.Replicas, 1) == 0 {
			continue
		}
		findings = append(findings, Finding{ClaimNotResized, Warning, t.Ref.String(),
			fmt.Sprintf("its claim template %s goes from %s to %s, and the existing claims %s-%s-N keep their size",
				template.Name, old.Storage(), size, template.Name, t.Ref.Name),
			"to grow them, set spec.resources.requests.storage on each; their StorageClass must allow expansion"})
	}
	return findings
}
