package rollout

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// basis is the part of a survey's reading that needs only the release's name.
type basis struct {
	apis    plan.APIs
	version string
	records map[string]*state.Record
	// outlines waits for the installed CRDs, which take the server the longest. It is nil if there are none.
	outlines func(context.Context) []*object.Object
}

func (i *Installer) readBasis(ctx context.Context, request Request) (basis, error) {
	var b basis
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		b.apis, err = i.Client.Discover(groupCtx)
		return err
	})
	group.Go(func() (err error) {
		b.version, err = i.Client.Version(groupCtx)
		return err
	})
	group.Go(func() (err error) {
		// Objects are read after the record, so that an unchanged record vouches for them once the lock is held.
		if b.records, err = i.store(request).Records(groupCtx); err == nil && hasCRDs(b.records[request.Release.Name]) {
			b.outlines = inBackground(func() []*object.Object { return i.Client.Outlines(ctx, request.Release.Name) })
		}
		return err
	})
	err := group.Wait()
	return b, err
}

func hasCRDs(record *state.Record) bool {
	if record == nil {
		return false
	}
	for ref := range record.Inventory {
		if ref.Is(object.CRD) {
			return true
		}
	}
	return false
}

// aheadShelfLife is the longest that loading may take for what was read meanwhile to count as current.
const aheadShelfLife = time.Second

// readingAhead is a basis that was begun before the release was loaded. It serves one survey.
type readingAhead struct {
	started time.Time
	taken   atomic.Bool
	cancel  context.CancelCauseFunc
	wait    func(context.Context) basisOrError
}

type basisOrError struct {
	basis
	err error
}

// ReadAhead starts to read the cluster for a request whose release has only its name so far.
func (i *Installer) ReadAhead(ctx context.Context, request *Request) {
	ctx, cancel := context.WithCancelCause(ctx)
	named := *request
	request.ahead = &readingAhead{started: time.Now(), cancel: cancel, wait: inBackground(func() basisOrError {
		b, err := i.readBasis(ctx, named)
		return basisOrError{b, err}
	})}
}

// basisFor takes what was read ahead if that is still fresh, and else reads anew. All reading ends with ctx.
func (i *Installer) basisFor(ctx context.Context, request Request) (basis, error) {
	ahead := request.ahead
	if ahead == nil || ahead.taken.Swap(true) {
		return i.readBasis(ctx, request)
	}
	if time.Since(ahead.started) > aheadShelfLife {
		ahead.cancel(nil)
		return i.readBasis(ctx, request)
	}
	context.AfterFunc(ctx, func() { ahead.cancel(context.Cause(ctx)) })
	read := ahead.wait(context.WithoutCancel(ctx)) // Its own error says what held it up.
	return read.basis, read.err
}
