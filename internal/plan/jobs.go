package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// jobTTL is the path of a Job's time to live.
var jobTTL = []string{"spec", "ttlSecondsAfterFinished"}

// decideJob runs a Job at least once for each content, and not again after a recorded success.
// Lost is the result of lostCertificate.
func (t *Target) decideJob(lost string) {
	recorded := t.entry.Digest
	switch {
	case lost != "" && (recorded != "" || t.Live != nil):
		t.runJob(lost)
	case recorded == t.Digest && !t.entry.Pending:
		if t.Live != nil && !hasTTL(t.Live) && hasTTL(t.Object) {
			t.Action, t.Reason = Update, "its time to live is not yet set"
		}
	case t.Live == nil && recorded == "":
		t.runJob("new")
	case recorded != "" && recorded != t.Digest, t.Live != nil && t.changes("spec.template"):
		t.runJob("changed in the release")
	case t.Live == nil:
		t.runJob("no success is recorded")
	case health.Of(t.Live).Failed:
		t.runJob("it failed")
	case t.Adopting:
		t.Action, t.Reason = Adopt, whyAdopted(t.Live)
		t.awaitJob()
	default:
		t.awaitJob()
	}
}

func hasTTL(job *object.Object) bool { return object.Value(job.Object, jobTTL...) != nil }

func (t *Target) runJob(reason string) {
	t.Action, t.Reason = Recreate, reason
	if t.Live == nil {
		t.Action = Create
	}
	t.awaitJob()
}

func (t *Target) awaitJob() {
	t.AwaitJob = true
	// A TTL could delete the Job before its result is read, so it is set afterwards.
	object.Remove(t.Send.Object, jobTTL...)
}

// lostCertificate says what a webhook's server lacks that an early Job may have made, or returns "".
func lostCertificate(a *Analysis, job *Target) string {
	if len(a.Snapshot.Unseen) > 0 || !job.Stage.Before(Endpoints) || (job.Live != nil && !health.JobEnded(job.Live)) {
		return ""
	}
	// What a revision adds was never the Job's work, unless the Job names it.
	isItsWork := func(ref object.Ref, existed bool) bool {
		return existed || a.History.Installed == "" || strings.Contains(fmt.Sprint(object.PodTemplate(job.Object)), ref.Name)
	}
	lostCA := slices.ContainsFunc(a.Remaining, func(hook webhook.Webhook) bool {
		return hook.LacksCA() && isItsWork(hook.Configuration, webhook.Has(a.History.Previous[hook.Configuration], hook.Name))
	}) || slices.ContainsFunc(a.Targets, func(t *Target) bool {
		_, _, calls := webhook.CalledService(t.Final)
		return calls && lacksCA(t) && isItsWork(t.Ref, t.previous != nil && len(webhook.CalledServices(t.previous)) > 0)
	})
	if why := missingCA(a, job.Object); lostCA && why != "" {
		return why
	}
	if slices.ContainsFunc(missingServerSecrets(a), func(secret object.Ref) bool { return isItsWork(secret, a.wasMounted(secret)) }) {
		return missingSecret(a, job.Object)
	}
	return ""
}

// wasMounted reports whether a workload of the last revision mounted a Secret.
func (a *Analysis) wasMounted(secret object.Ref) bool {
	for ref, previous := range a.History.Previous {
		if ref.IsWorkload() && slices.Contains(object.Mounts(previous), secret) {
			return true
		}
	}
	return false
}

func lacksData(a *Analysis, secret object.Ref) bool {
	hasData := func(o *object.Object) bool { return o != nil && len(object.Map(o.Object, "data")) > 0 }
	shipped := a.Target(secret)
	return !hasData(a.Snapshot.Live[secret]) && (shipped == nil || !hasData(shipped.Object))
}

// jobWatches end the run as soon as a Job fails, also while a pod waits for what that Job should make.
func jobWatches(a *Analysis, stage StageName) (steps []Step) {
	for _, t := range a.Targets {
		if t.AwaitJob && t.Stage == stage {
			step := t.step(Watch, "")
			step.Quiet, step.Confirms = true, &Entry{Ref: t.Ref, Digest: t.Digest}
			steps = append(steps, step)
		}
	}
	return steps
}

// jobWaits returns the waits for the Jobs that must be complete in a stage, and the patches that follow them.
func jobWaits(a *Analysis, stage StageName) (waits, patches []Step) {
	for _, t := range a.Targets {
		if !t.AwaitJob || awaitedIn(t) != stage {
			continue
		}
		waits = append(waits, t.wait(IsComplete, "until it completes"))
		if hasTTL(t.Object) {
			step := t.step(Patch, "its time to live, once its success is recorded")
			step.Patch = mergePatch(object.Value(t.Object.Object, jobTTL...), jobTTL...)
			patches = append(patches, step)
		}
	}
	return waits, patches
}
