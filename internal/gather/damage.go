package gather

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/state"
)

// salvage fills in what a damaged record lacks from the release's stored revisions, as far as those can be read.
// It returns the digest of the newest of them, or "".
func salvage(ctx context.Context, store *state.Store, rec *state.Record, apis object.APIs) (newest string, err error) {
	damage := rec.Damage
	if !damage.Revisions && !damage.Inventory {
		return "", nil
	}
	contents, err := store.Salvage(ctx, rec)
	for _, content := range contents {
		desired, _ := facts.Resolve(content, apis)
		newest = facts.Digest(desired)
		if damage.Revisions {
			rec.DependsOn = content.DependsOn
		}
		if !damage.Inventory {
			continue
		}
		// What older revisions had is listed too. An entry does no harm once its object is gone or another's.
		for _, d := range desired {
			rec.Inventory[d.Ref] = record.Entry{Ref: d.Ref, Digest: d.Digest,
				Pending: rec.Outcome.Status != record.Succeeded}
		}
	}
	return newest, err
}

// hasLostInventory reports whether nothing tells which objects a release has, even after salvage.
func hasLostInventory(rec *state.Record) bool {
	return rec.Damage.Inventory && len(rec.Inventory) == 0 && rec.Outcome.Status != record.Uninstalled
}

// othersWithoutInventory names the other releases that may share any object with this one.
func (s stored) othersWithoutInventory() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.records)), func(name string) bool {
		return name == s.record.Name || !hasLostInventory(s.records[name])
	})
}

// damageFindings tells what damaged records mean for a pass.
func (s stored) damageFindings(namespace string) (findings check.Findings) {
	if damage := s.record.Damage; s.record.Rebuilt {
		finding := check.Finding{
			Code: check.StateRebuilt, Severity: check.Warning, Object: state.RecordRef(namespace, s.record.Name).String(),
			Message: "the release's record is made anew, and an apply prunes nothing until one has succeeded",
			Fix:     "find out what changed the Secret; the next apply prunes what the release has dropped",
		}
		if what := damage.Unreadable(); what != "" {
			finding.Message = what + ", so " + finding.Message
		}
		if hasLostInventory(s.record) {
			finding.Fix = fmt.Sprintf("delete by hand what the release has dropped; its objects have the label %s=%s",
				object.ReleaseLabel, s.record.Name)
		}
		if damage.Journal || damage.Revisions {
			finding.Message += "; values that an unfinished run had saved are lost"
		}
		findings = append(findings, finding)
	}
	for _, name := range s.othersWithoutInventory() {
		findings = append(findings, check.Finding{
			Code: check.StateDamaged, Severity: check.Warning, Object: state.RecordRef(namespace, name).String(),
			Message: "it is not known what release " + name + " shares with this one, so nothing is pruned",
			Fix:     cureOfLostInventory(namespace, name),
		})
	}
	return findings
}

func cureOfLostInventory(namespace, release string) string {
	return fmt.Sprintf("apply %s from its source, or forget it with kubectl delete secret -n %s %s",
		release, namespace, state.ObjectName(release))
}

// refuseBlindUninstall keeps an uninstall from guessing which objects are the release's alone.
func (s stored) refuseBlindUninstall(namespace string) error {
	if name := s.record.Name; hasLostInventory(s.record) {
		return check.Refuse("the record of %s is damaged, and nothing else lists its objects; first %s",
			name, cureOfLostInventory(namespace, name))
	}
	if others := s.othersWithoutInventory(); len(others) > 0 {
		return check.Refuse("the record of %s is damaged, and it may use objects of %s; first %s",
			others[0], s.record.Name, cureOfLostInventory(namespace, others[0]))
	}
	return nil
}

// withoutUncertainPrunes hides from a planner what the release no longer has, while a damaged record leaves in doubt whose that is.
// The record keeps those entries for a later run.
func (s stored) withoutUncertainPrunes(input facts.Input) facts.Input {
	if !s.record.Rebuilt && len(s.othersWithoutInventory()) == 0 {
		return input
	}
	listed := input.History.Inventory
	input.History.Inventory = map[object.Ref]record.Entry{}
	for _, d := range input.Desired {
		if entry, isListed := listed[d.Ref]; isListed {
			input.History.Inventory[d.Ref] = entry
		}
	}
	return input
}

// wouldInstallAgain reports whether a chart that has lost its record was rendered as a first install, and a run would act on that.
// What it does only then, such as setting up a database, must not happen twice.
func wouldInstallAgain(request Request, input facts.Input) bool {
	chart := request.Release.Chart
	return request.Chart != nil && !request.upgrades && !chart.IsUpgrade && !chart.TakesOver && input.HasLostRecord() && !input.WouldOnlyRecord()
}
