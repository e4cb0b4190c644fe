package rollout

import (
	"context"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/plan"
)

// checkUsersObjects runs the checks that page through objects which are too many for a snapshot.
func (i *Installer) checkUsersObjects(ctx context.Context, a *plan.Analysis) (check.Findings, error) {
	return i.checkSchemas(ctx, a)
}
