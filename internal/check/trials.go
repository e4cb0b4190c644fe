package check

import (
	"fmt"

	"github.com/staged-installer/installer/internal/plan"
)

// TrialRefused is the finding for a dry-run that the cluster refused.
func TrialRefused(step plan.Step, err error) Finding {
	return Finding{InvalidObject, Error, step.Object.String(),
		fmt.Sprintf("%s: %v", step.Trial.Origin, err), "correct it there; nothing was deleted"}
}

// TrialDenied is the finding for a dry-run that a webhook denied whose server is about to be replaced.
func TrialDenied(step plan.Step, err error) Finding {
	return Finding{OldWebhookDenies, Warning, step.Object.String(),
		err.Error(), "none, if the new webhook accepts it; otherwise the old value is put back"}
}
