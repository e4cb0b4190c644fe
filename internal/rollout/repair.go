package rollout

import (
	"context"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/planner"
)

// RepairRequest asks for the repair of one release.
type RepairRequest struct {
	gather.Request
	Options planner.RepairOptions
}

// Repair gets a release out of a deadlock. Its error is in the result.
func (i *Installer) Repair(ctx context.Context, request RepairRequest) *Result {
	return i.Passes.run(ctx, i.newPass(request.Request, i.repairPreviewer(request.Options), byHand))
}

// PreviewRepair reads the cluster and plans a repair.
func (i *Installer) PreviewRepair(ctx context.Context, request RepairRequest) (*Preview, error) {
	return i.preview(ctx, request.Request, i.repairPreviewer(request.Options))
}

func (i *Installer) repairPreviewer(options planner.RepairOptions) previewer {
	return func(ctx context.Context, at attempt) (*Preview, error) {
		read, err := at.reader.ForRepair(ctx, at.request)
		if err != nil {
			return nil, err
		}
		preview, err := i.planAndCheck(ctx, at, read, planner.Repair(options), check.Repair)
		if err == nil {
			preview.incurable = check.BeyondRepair(preview.Analysis)
		}
		return preview, err
	}
}
