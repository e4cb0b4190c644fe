package rollout

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// salvage fills in what a damaged record lacks from the release's stored revisions, as far as those can be read.
// It returns the digest of the newest of them, or "".
func salvage(ctx context.Context, store *state.Store, record *state.Record, apis plan.APIs) (newest string, err error) {
	damage := record.Damage
	if !damage.Revisions && !damage.Inventory {
		return "", nil
	}
	contents, err := store.Salvage(ctx, record)
	for _, content := range contents {
		desired, _ := plan.Resolve(content, apis)
		if newest = plan.Digest(desired); damage.Revisions {
			record.DependsOn = content.DependsOn
		}
		if !damage.Inventory {
			continue
		}
		// What older revisions had is listed too. An entry does no harm once its object is gone or another's.
		for _, d := range desired {
			record.Inventory[d.Ref] = plan.Entry{Ref: d.Ref, Digest: d.Digest,
				Pending: record.Outcome.Status != state.Succeeded}
		}
	}
	return newest, err
}

// isOpaque reports whether nothing tells which objects a release has, even after salvage.
func isOpaque(record *state.Record) bool {
	return record.Damage.Inventory && len(record.Inventory) == 0 && record.Outcome.Status != state.Uninstalled
}

// opaqueOthers names the other releases that may share any object with this one.
func (p *Preview) opaqueOthers() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.records)), func(name string) bool {
		return name == p.record.Name || !isOpaque(p.records[name])
	})
}

// withholdDropped hides from a planner what the release no longer has. The record keeps those entries for a later run.
func withholdDropped(input plan.Input) {
	shipped := map[object.Ref]bool{}
	for _, d := range input.Desired {
		shipped[d.Ref] = true
	}
	maps.DeleteFunc(input.History.Inventory, func(ref object.Ref, _ plan.Entry) bool { return !shipped[ref] })
}

func recordRef(namespace, release string) object.Ref {
	return object.NewRef(object.Secret, namespace, state.ObjectName(release))
}

// damageFindings tells what damaged records mean for a pass.
func (p *Preview) damageFindings(namespace string) (findings check.Findings) {
	if damage := p.record.Damage; p.record.Rebuilt {
		finding := check.Finding{
			Code: check.StateRebuilt, Severity: check.Warning, Object: recordRef(namespace, p.record.Name).String(),
			Message: "the release's record is made anew, and an apply prunes nothing until one has succeeded",
			Fix:     "find out what changed the Secret; the next apply prunes what the release has dropped",
		}
		if what := damage.Unreadable(); what != "" {
			finding.Message = what + ", so " + finding.Message
		}
		if isOpaque(p.record) {
			finding.Fix = fmt.Sprintf("delete by hand what the release has dropped; its objects have the label %s=%s",
				object.ReleaseLabel, p.record.Name)
		}
		if damage.Journal || damage.Revisions {
			finding.Message += "; values that an unfinished run had saved are lost"
		}
		findings = append(findings, finding)
	}
	for _, name := range p.opaqueOthers() {
		findings = append(findings, check.Finding{
			Code: check.StateDamaged, Severity: check.Warning, Object: recordRef(namespace, name).String(),
			Message: "it is not known what release " + name + " shares with this one, so nothing is pruned",
			Fix:     cureOfOpaque(namespace, name),
		})
	}
	return findings
}

func cureOfOpaque(namespace, release string) string {
	return fmt.Sprintf("apply %s from its source, or forget it with kubectl delete secret -n %s %s",
		release, namespace, state.ObjectName(release))
}

// refuseBlindUninstall keeps an uninstall from guessing which objects are the release's alone.
func (p *Preview) refuseBlindUninstall(namespace string) error {
	if name := p.record.Name; isOpaque(p.record) {
		return refuse("the record of %s is damaged, and nothing else lists its objects; first %s",
			name, cureOfOpaque(namespace, name))
	}
	if others := p.opaqueOthers(); len(others) > 0 {
		return refuse("the record of %s is damaged, and it may use objects of %s; first %s",
			others[0], p.record.Name, cureOfOpaque(namespace, others[0]))
	}
	return nil
}
