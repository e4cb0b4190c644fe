package rollout

import (
	"context"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
)

// RepairRequest asks for the repair of one release, or of servers that are taken as one.
type RepairRequest struct {
	gather.Request
	Options planner.RepairOptions
	// Partners names the release of this installer that has an object, if the request is not that release's own.
	// The repair holds their locks too.
	Partners map[object.Ref]string
}

// Repair gets a release out of a deadlock. Its error is in the result.
func (i *Installer) Repair(ctx context.Context, request RepairRequest) *Result {
	return i.Passes.run(ctx, i.newPass(request.Request, i.repairPreviewer(request), byHand))
}

// PreviewRepair reads the cluster and plans a repair.
func (i *Installer) PreviewRepair(ctx context.Context, request RepairRequest) (*Preview, error) {
	return i.preview(ctx, request.Request, i.repairPreviewer(request))
}

func (i *Installer) repairPreviewer(request RepairRequest) previewer {
	return func(ctx context.Context, at attempt) (*Preview, error) {
		read, err := at.reader.ForRepair(ctx, at.request, request.Partners)
		if err != nil {
			return nil, err
		}
		preview, err := i.planAndCheck(ctx, at, read, planner.Repair(request.Options), check.Repair)
		if err == nil {
			preview.incurable = check.BeyondRepair(preview.Plan, preview.Analysis)
		}
		return preview, err
	}
}
