package plan

import (
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

// Apply plans how to make the cluster match a release: an install, an upgrade or a rollback.
func Apply(input Input) (*Plan, *Analysis) {
	a := analyse(input, object.Manager(input.Release.Name))
	for _, t := range a.Targets {
		t.Adopting, t.awaited = t.needsAdoption(), !bindsOnlyForAPod(a, t)
	}
	findMoves(a)
	a.judge = safety.New(a.safetyFacts())
	a.findWebhooks()
	a.findDroppedWebhooks()
	a.findServers()
	for _, t := range a.Targets {
		decideApply(a, t)
	}
	a.Admission = a.admissionAfterWrites()
	explainMoves(a)
	acceptHelmChanges(a)
	decideHooks(a)
	findDropped(a)
	decideReplace(a)
	decideMigrations(a)
	decideServers(a)
	decideSwaps(a)
	advanceWhatServersNeed(a)
	delayMutatedPods(a)
	findJudges(a)
	orderByNeed(a)
	a.heals = a.History.Unsettled || slices.ContainsFunc(a.Targets, (*Target).writes) || starvesAServer(a) ||
		len(a.dueHooks()) > 0
	decideRestarts(a)
	a.conclude()

	p := layOut(a)
	dropUnseenSteps(p, a)
	history := a.History
	p.Stores = p.Stores || history.Unsettled || len(a.forgotten) > 0 ||
		history.Installed != a.Digest || history.InstalledRules != RulesDigest(a.Release) ||
		slices.ContainsFunc(a.Targets, func(t *Target) bool { return t.AwaitJob || t.onlyIgnoredChanged })
	return finish(p, a, applyRecord), a
}

// decideApply chooses the action for one object, and what is sent for it.
func decideApply(a *Analysis, t *Target) {
	if a.Snapshot.Unseen[t.Ref] || t.postponeIfUnknown(a.Snapshot) || t.shareIfOthers() {
		t.Adopting = false
		return
	}
	t.compose()
	switch {
	case t.Ref.Is(object.Job):
		t.decideJob(lostCertificate(a, t))
	case t.Live == nil && t.entry.Digest == "":
		t.Action, t.Reason = Create, "new"
	case t.Live == nil:
		t.createMissing()
	case t.Ref.Is(object.Pod) && health.Of(t.Live).Failed:
		t.writeAsNew(Recreate, "it failed")
		t.mustBeNew = true
	default:
		t.decideUpdate(a.Options.Contested[t.Ref])
		recreateIfImmutable(a, t)
		followReply(a, t)
	}
	if t.Action == "" {
		t.Send = nil
	}
}
