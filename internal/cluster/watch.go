package cluster

import (
	"context"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/staged-installer/installer/internal/object"
)

// Scope is a set of objects to watch.
type Scope struct {
	Resource  object.Resource
	Namespace string
	// Selector and Name narrow the set; either may be "".
	Selector, Name string
}

// Narrow makes a list or a watch pick the scope's objects.
func (s Scope) Narrow(options *metav1.ListOptions) {
	if options.LabelSelector = s.Selector; s.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", s.Name).String()
	}
}

// watches holds one watch for each scope, however many waits follow it.
type watches struct {
	mu      sync.Mutex
	running map[Scope]*sharedWatch
}

type sharedWatch struct {
	stop      context.CancelFunc
	followers map[chan<- struct{}]bool
}

// watch signals each change in the scope until ctx ends. The channel needs a buffer.
func (c *Client) watch(ctx context.Context, scope Scope, changed chan<- struct{}) {
	all := c.watches
	all.mu.Lock()
	defer all.mu.Unlock()
	shared := all.running[scope]
	if shared == nil {
		watching, stop := context.WithCancel(context.WithoutCancel(ctx))
		shared = &sharedWatch{stop: stop, followers: map[chan<- struct{}]bool{}}
		all.running[scope] = shared
		go c.follow(watching, scope, func() {
			all.mu.Lock()
			defer all.mu.Unlock()
			for follower := range shared.followers {
				signal(follower)
			}
		})
	} else {
		signal(changed) // Something may have changed since the newcomer's read.
	}
	shared.followers[changed] = true
	context.AfterFunc(ctx, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		if delete(shared.followers, changed); len(shared.followers) == 0 && all.running[scope] == shared {
			shared.stop()
			delete(all.running, scope)
		}
	})
}

// Changes signals each change in a scope until ctx ends.
func (c *Client) Changes(ctx context.Context, scope Scope) <-chan struct{} {
	changed := make(chan struct{}, 1)
	c.watch(ctx, scope, changed)
	return changed
}

func signal(changed chan<- struct{}) {
	select {
	case changed <- struct{}{}:
	default:
	}
}

// follow calls notify for each change in the scope until ctx ends. A new watch starts with
// the objects that exist, which closes the gap since the last read.
func (c *Client) follow(ctx context.Context, scope Scope, notify func()) {
	// Any version will do, since a watch only wakes. Asked for the newest, a cache that an older etcd
	// does not keep up to date sends nothing until the kind changes, and gives up after 3 s.
	options := metav1.ListOptions{ResourceVersion: "0"}
	scope.Narrow(&options)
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
