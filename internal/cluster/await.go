package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/staged-installer/installer/internal/plan"
)

// ErrTimeout is the cause of a context that ran out of time.
var ErrTimeout = errors.New("timed out")

// Scope is a set of objects to watch.
type Scope struct {
	Resource  plan.Resource
	Namespace string
	// Selector and Name narrow the set; either may be "".
	Selector, Name string
}

// Wait describes something to wait for.
type Wait struct {
	// Check reads the cluster and says what is still awaited, or returns "".
	Check func(context.Context) (string, error)
	// Scopes hold the objects whose change makes Check worth another call.
	Scopes []Scope
	// Every is the time between calls when nothing changes. Zero means a backstop of a few seconds.
	Every time.Duration
	// Report is told each result of Check.
	Report func(pending string)
}

const (
	backstop = 3 * time.Second
	// settle lets a burst of changes cost one check.
	settle = 20 * time.Millisecond
)

// Await returns once Check is satisfied. Watches only wake it: each decision rests on a direct read,
// so a stale cache or a cut watch can never end a wait early.
func (c *Client) Await(ctx context.Context, w Wait) error {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	if w.Every == 0 {
		w.Every = backstop
	}
	changed, last := make(chan struct{}, 1), ""
	for {
		started := time.Now()
		pending, err := w.Check(ctx)
		if (err != nil && (ctx.Err() == nil || last == "")) || (err == nil && pending == "") {
			return err
		}
		if last == "" {
			for _, scope := range w.Scopes {
				go c.Watch(watching, scope, func() { signal(changed) })
			}
		}
		if err == nil {
			last = pending
			w.Report(pending)
		}
		pause := max(settle, min(time.Since(started), w.Every)/2)
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %s", context.Cause(ctx), last)
		case <-changed:
			time.Sleep(pause)
		case <-time.After(w.Every):
		}
	}
}

func signal(changed chan struct{}) {
	select {
	case changed <- struct{}{}:
	default:
	}
}

// Watch calls notify for each change in the scope until ctx ends. A new watch starts with
// the objects that exist, which closes the gap since the last read.
func (c *Client) Watch(ctx context.Context, scope Scope, notify func()) {
	options := metav1.ListOptions{LabelSelector: scope.Selector}
	if scope.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", scope.Name).String()
	}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		watcher, err := c.Metadata.Resource(scope.Resource.GroupVersionResource).Namespace(scope.Namespace).Watch(ctx, options)
		if err != nil {
			return
		}
		defer watcher.Stop()
		notify() // What was deleted in the gap sends no event.
		for range watcher.ResultChan() {
			notify()
		}
	}, backstop)
}
