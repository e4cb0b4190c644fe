package rollout

import (
	"context"
	"slices"
	"sync"

	"github.com/staged-installer/installer/internal/gate"
	"github.com/staged-installer/installer/internal/webhook"
)

// Passes knows the exemptions of a process's passes, for when it must end before they do.
type Passes struct {
	mu sync.Mutex
	// keepers holds that of each release's latest pass, which takes over what an earlier one has left.
	keepers map[string]*gate.Keeper
}

// Exempted returns the webhooks whose exemptions are not yet lifted.
func (p *Passes) Exempted() (hooks []webhook.Webhook) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, keeper := range p.keepers {
		hooks = append(hooks, keeper.Exempted()...)
	}
	slices.SortFunc(hooks, func(a, b webhook.Webhook) int { return a.Compare(b.ID) })
	return hooks
}

// run runs a pass. Passes may be nil.
func (p *Passes) run(ctx context.Context, next *pass) *Result {
	if p != nil {
		p.mu.Lock()
		if p.keepers == nil {
			p.keepers = map[string]*gate.Keeper{}
		}
		p.keepers[next.request.Release.Name] = next.keeper
		p.mu.Unlock()
	}
	return next.run(ctx)
}
