package rollout

import (
	"context"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// begin stores what a later run needs if this one is killed: the revision, the widened inventory,
// and the hand edits of objects that are about to be deleted.
func (p *pass) begin(ctx context.Context) error {
	if p.Plan.Options.Mode == plan.Install {
		if err := p.beginRevision(ctx); err != nil {
			return err
		}
		p.beginTeardown()
	}
	p.widenInventory()
	var carried []plan.Edit
	for _, t := range p.Plan.Targets {
		if t.Carry {
			carried = append(carried, t.Edits...)
		}
	}
	if !slices.Equal(carried, p.journal.Carried) {
		p.journal.Carried = carried
		if err := p.storeJournal(ctx); err != nil {
			return err
		}
	}
	p.record.Outcome = state.NewOutcome(state.Running, "")
	p.begun = true
	return p.save(ctx)
}

func (p *pass) beginRevision(ctx context.Context) error {
	rules := plan.RulesDigest(p.request.Release)
	p.record.DependsOn = p.request.Release.DependsOn
	if latest := p.record.Latest(); latest != nil && latest.Digest == p.Plan.Digest && latest.Rules == rules {
		p.revision = latest.Number
		return nil
	}
	revision := state.Revision{
		Digest: p.Plan.Digest, Rules: rules, Sources: p.request.Release.Sources, Objects: len(p.Plan.Desired),
		RollbackOf: p.request.rollbackOf, Outcome: state.NewOutcome(state.Running, ""),
	}
	var err error
	if revision.Content, err = state.Put(ctx, p.store, p.record.Name, p.request.Release); err != nil {
		return err
	}
	p.record.Add(revision)
	p.revision = p.record.Latest().Number
	return nil
}

func (p *pass) beginTeardown() {
	switch {
	case p.Plan.Replaces:
		p.record.TornDown = plan.TearingDown
	case p.Plan.Options.Strategy == plan.Replacing:
		p.record.TornDown = p.Plan.Digest
	default:
		p.record.TornDown = ""
	}
}

func (p *pass) widenInventory() {
	for _, t := range p.Plan.Targets {
		entry, listed := p.record.Inventory[t.Ref]
		switch {
		case t.Implied, !t.Served(), p.Plan.RepairsForeignInstall():
		case t.Ref.Is(object.Job) && entry.Digest != "" && entry.Digest != t.Digest:
			// The old content's success stands until the new Job has started.
		case p.Plan.Options.Mode == plan.Repair && entry.Digest == t.Digest && !t.Ref.Is(object.Job):
			// It is either missing or right. A second repair writes nothing that exists, and could not confirm it.
		case t.Shared:
			p.record.Inventory[t.Ref] = plan.Entry{Ref: t.Ref, Digest: t.Digest}
		case t.Action.Writes() && (!t.Ref.Is(object.Job) || t.AwaitJob), !listed && p.Plan.Options.Mode == plan.Install:
			p.record.Inventory[t.Ref] = plan.Entry{Ref: t.Ref, Digest: entry.Digest, Pending: true}
		}
	}
	for _, ref := range p.Plan.Forgotten {
		delete(p.record.Inventory, ref)
	}
}

// note changes the record in memory. It is stored with the next save.
func (p *pass) note(change func(*state.Record)) {
	p.saving.Lock()
	defer p.saving.Unlock()
	change(p.record)
}

// confirm notes that an object is applied, or with pending that its Job has started.
func (p *pass) confirm(t *plan.Target, pending bool) {
	p.note(func(record *state.Record) {
		if _, listed := record.Inventory[t.Ref]; listed {
			record.Inventory[t.Ref] = plan.Entry{Ref: t.Ref, Digest: t.Digest, Pending: pending}
		}
	})
}

// doubt makes the next run apply an object again.
func (p *pass) doubt(ref object.Ref) {
	p.note(func(record *state.Record) {
		if entry, listed := record.Inventory[ref]; listed {
			entry.Pending = true
			record.Inventory[ref] = entry
		}
	})
}

func (p *pass) forget(ref object.Ref) {
	p.note(func(record *state.Record) { delete(record.Inventory, ref) })
}

func (p *pass) save(ctx context.Context) error {
	p.saving.Lock()
	defer p.saving.Unlock()
	return p.store.Save(ctx, p.record)
}

// storeJournal points the record at the journal. The caller saves the record.
func (p *pass) storeJournal(ctx context.Context) error {
	if len(p.journal.Owed)+len(p.journal.Carried)+len(p.journal.Unproven) == 0 {
		p.record.Journal = nil
		return nil
	}
	blob, err := state.Put(ctx, p.store, p.record.Name, p.journal)
	if err == nil {
		p.record.Journal = &blob
	}
	return err
}

// promote makes the revision the current one. Only the prune is still to do.
func (p *pass) promote() {
	p.note(func(record *state.Record) {
		if revision := record.Revision(p.revision); revision != nil {
			if record.Current != p.revision {
				revision.Outcome = state.NewOutcome(state.Succeeded, "")
			}
			record.Current, record.TornDown = p.revision, ""
		}
	})
}

func (p *pass) leftUpgradeUnfinished() bool {
	return p.begun && p.revision != 0 && p.record.Current != 0 && p.record.Current != p.revision
}

// leavesNoState reports whether the pass has removed the record, so that the Lease goes too.
func (p *pass) leavesNoState() bool { return p.record.Version() == "" }

// conclude records how the pass ended.
func (p *pass) conclude(ctx context.Context, cause error, stopped bool) error {
	record := p.record
	if p.Plan.Options.Mode == plan.Uninstall && cause == nil {
		return p.store.Delete(ctx, record)
	}
	if err := p.storeJournal(ctx); err != nil {
		p.notice("the next run will check some writes again: %v", err)
	}
	if p.Plan.RepairsForeignInstall() && record.Journal == nil && len(record.Revisions) == 0 {
		return p.store.Delete(ctx, record)
	}
	p.result.Revision = record.Current
	if cause == nil {
		// Success is recorded last: after it, the same command would find nothing to do.
		p.sweep(ctx)
		record.Outcome = state.NewOutcome(state.Succeeded, "")
		return p.save(ctx)
	}
	failure := state.NewOutcome(state.Failed, p.Redactor.Redact(cause.Error()))
	record.Outcome, record.LastFailure = failure, &failure
	// A revision whose pass was interrupted is unfinished, not bad.
	if revision := record.Revision(p.revision); revision != nil && p.revision != record.Current && !stopped {
		revision.Outcome = failure
	}
	if err := p.save(ctx); err != nil {
		return err
	}
	p.sweep(ctx)
	return nil
}

// sweep has half of the time that is left, so that the outcome can still be recorded.
func (p *pass) sweep(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, cleanupPatience/8)
	defer cancel()
	if err := p.store.Sweep(ctx, p.record); err != nil {
		p.notice("old revisions are left for the next change to remove: %v", err)
	}
}
