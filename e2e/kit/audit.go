//go:build linux

package kit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/staged-installer/installer/e2e/cluster"
)

// Requests returns what the installer's user sends while run runs.
func (e *Env) Requests(run func()) []cluster.Request {
	e.Helper()
	before := len(e.requestsSoFar())
	run()
	all := e.requestsSoFar()
	return all[before : len(all)-1]
}

// requestsSoFar ends with a marker: the log is written just after the answer.
func (e *Env) requestsSoFar() (requests []cluster.Request) {
	config, err := clientcmd.BuildConfigFromFlags("", e.Kubeconfig)
	e.Check(err)
	marker := fmt.Sprintf("/marker-%d", time.Now().UnixNano())
	kubernetes.NewForConfigOrDie(config).RESTClient().Get().AbsPath(marker).Do(context.Background())
	e.Eventually("the audit log has the marker", func() bool {
		requests, err = e.Cluster.Requests(e.User)
		e.Check(err)
		at := slices.IndexFunc(requests, func(r cluster.Request) bool { return strings.HasPrefix(r.RequestURI, marker) })
		requests = requests[:at+1]
		return at >= 0
	})
	return requests
}

// Writes returns those of Requests that could store something.
func (e *Env) Writes(run func()) []cluster.Request {
	e.Helper()
	return slices.DeleteFunc(e.Requests(run), func(r cluster.Request) bool { return !r.Stores() })
}

// StoresNothing fails the test if the installer writes while run runs.
func (e *Env) StoresNothing(run func()) {
	e.Helper()
	for _, write := range e.Writes(run) {
		e.Errorf("unexpected write: %s %s", write.Verb, write.RequestURI)
	}
}

// Request is one entry of the audit log.
type Request = cluster.Request

// Arming stands, in InOrder, for the writes that change a gate.
const Arming = "gates"

// InOrder fails the test unless all writes to each resource were answered before the first to the next was sent.
// The installer's own state does not count.
func (e *Env) InOrder(writes []Request, resources ...string) {
	e.Helper()
	var previous time.Time
	for _, resource := range resources {
		var last time.Time
		for _, write := range writes {
			isArming := resource == Arming && strings.Contains(write.RequestURI, "staged-installer-gate")
			if (write.ObjectRef.Resource != resource && !isArming) || write.ObjectRef.Namespace == "installer-system" {
				continue
			}
			if write.Received.Before(previous) {
				e.Errorf("%s %s came too early", write.Verb, write.RequestURI)
			}
			if write.Answered.After(last) {
				last = write.Answered
			}
		}
		if previous = last; last.IsZero() {
			e.Fatalf("no write to %s", resource)
		}
	}
}
