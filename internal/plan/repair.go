package plan

import (
	"cmp"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

// Repair plans the smallest cure for a deadlock: it creates what is missing, and changes nothing that exists.
func Repair(input Input) (*Plan, *Analysis) {
	manager := object.Manager(input.Release.Name)
	if input.History.IsEmpty() {
		manager = object.RepairManager
	}
	a := analyse(input, manager)
	for _, t := range a.Targets {
		if input.History.IsEmpty() {
			// Another tool made the install, and it stays that tool's.
			t.Object = withoutReleaseLabel(t.Object)
		}
		if t.Final = t.Object; t.Live != nil {
			t.Final = t.Live
		}
	}
	a.judge = safety.New(a.safetyFacts())
	a.findWebhooks()
	a.findServers()
	for _, t := range a.Targets {
		decideRepair(a, t)
	}
	a.Admission = a.admissionAfterWrites()
	a.hookRun = cmp.Or(a.History.Hooks, newHookRun(a, a.hookTrigger(), object.OnInstall))
	rerunForCertificate(a)
	decideServers(a)
	advanceWhatServersNeed(a)
	delayMutatedPods(a)
	findJudges(a)
	a.heals, a.Repairs = true, true
	decideRestarts(a)
	for _, t := range a.Targets {
		t.awaited = (t.writes() || t.restarts) && !bindsOnlyForAPod(a, t)
	}
	a.conclude()

	p := layOut(a)
	p.Stores = p.Stores || a.History.Killed
	return finish(p, a, repairRecord), a
}

func decideRepair(a *Analysis, t *Target) {
	if t.postponeIfUnknown(a.Snapshot) {
		return
	}
	// An object that is not written still has hand edits to list, or to keep in the journal.
	t.compose()
	if t.Ref.Is(object.Job) {
		if lost := lostCertificate(a, t); lost != "" {
			t.runJob(lost)
		}
	} else if t.Live == nil {
		t.createMissing()
	}
	if t.Action == "" {
		t.Send = nil
	}
}
