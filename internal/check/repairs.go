package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/order"
)

// Incurable is a server that no repair can bring back.
type Incurable struct {
	Service object.Ref
	Cause
}

func (i Incurable) Error() string {
	return fmt.Sprintf("a repair cannot cure %s: %s\n  %s", i.Service, i.Text, strings.ReplaceAll(i.Fix, "\n", "\n  "))
}

// BeyondRepair is the error of a repair that has nothing to bring back, and can do nothing else for any server that is down.
func BeyondRepair(p *plan.Plan, a *planner.Analysis) error {
	if a.History.Killed || len(a.DueHooks()) > 0 || slices.ContainsFunc(a.Targets, func(t *order.Target) bool { return t.Action != "" }) {
		return nil
	}
	var errs []error
	for _, outage := range outages(a.Facts, duringRepair) {
		if outage.Cure == Wait || (outage.Cure == Act && p.HasChanges()) {
			return nil
		}
		if outage.WaitsFor.Name != "" && a.Server(outage.WaitsFor) == nil {
			outage.Fix = "installer repair, with no argument, cures both servers"
		}
		errs = append(errs, fmt.Errorf("nothing is missing, and %w", Incurable{outage.Service, outage.Cause}))
	}
	return errors.Join(errs...)
}

// PassedAndDenied is the finding for what a controller has written under an exemption, and the webhook would not have taken.
func PassedAndDenied(ref object.Ref, denial error) Finding {
	return Finding{InvalidObject, Warning, ref.String(), "it was written while its webhook was down, and stays, but is refused now: " + denial.Error(),
		"correct it or the webhook's policy, or its successor will be refused"}
}

// PassedUnchecked is for such a write that the user may not send again.
func PassedUnchecked(ref object.Ref, refusal error) Finding {
	return Finding{NotChecked, Warning, ref.String(), "it may have passed under an exemption, and was not sent through the webhook: " + refusal.Error(),
		"allow that request, which is only a dry-run"}
}
