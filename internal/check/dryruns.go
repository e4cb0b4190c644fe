package check

import (
	"fmt"

	"github.com/staged-installer/installer/internal/plan"
)

// DryRunRefused is the finding for a dry-run that the cluster refused.
func DryRunRefused(step plan.Step, err error) Finding {
	return Finding{InvalidObject, Error, step.Object.String(),
		fmt.Sprintf("%s: %v", step.DryRun.Origin, err), "correct it there; nothing was deleted"}
}

// DryRunDenied is the finding for a dry-run that a webhook denied whose server is about to be replaced.
func DryRunDenied(step plan.Step, err error) Finding {
	return Finding{OldWebhookDenies, Warning, step.Object.String(),
		err.Error(), "none, if the new webhook accepts it; otherwise the old value is put back"}
}
