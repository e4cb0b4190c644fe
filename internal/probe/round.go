package probe

import (
	"context"
	"fmt"
	"sync"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Round is one look at several webhooks. It sends each distinct request once, since the API server calls
// every webhook that matches for each of them. It is safe for concurrent use.
type Round struct {
	Client      *cluster.Client
	probes      once[struct{}]
	connections once[webhook.Answer]
}

func (r *Round) send(ctx context.Context, probe Probe) error {
	key := fmt.Sprintln(probe.Operation, probe.Resource, object.RefOf(probe.Object), probe.Object.GetLabels())
	_, err := r.probes.do(key, func() (struct{}, error) { return struct{}{}, probe.Send(ctx, r.Client, object.ProbeManager) })
	return err
}

func (r *Round) connect(ctx context.Context, service object.Ref, port int32) (webhook.Answer, error) {
	return r.connections.do(fmt.Sprintln(service, port), func() (webhook.Answer, error) { return Connection(ctx, r.Client, service, port) })
}

// once keeps the first result for each key.
type once[T any] struct{ calls sync.Map }

func (o *once[T]) do(key string, call func() (T, error)) (T, error) {
	first, _ := o.calls.LoadOrStore(key, sync.OnceValues(call))
	return first.(func() (T, error))()
}
