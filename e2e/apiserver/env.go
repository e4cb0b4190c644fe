package apiserver

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Env is one test's share of the API server.
type Env struct {
	testing.TB
	// Name is unique to the test, and a Namespace of that name exists. Put it in cluster-wide names too.
	Name string
	// Config, Typed and Client belong to the cluster's admin. Client takes objects of any kind.
	Config *rest.Config
	Typed  kubernetes.Interface
	Client client.Client
	// OnJob, if it is set before RunControllers, does a Job's work. The Job completes once that has succeeded.
	OnJob func(context.Context, *batchv1.Job) error

	server *server
}

var lastID atomic.Int64

// New gives a test a name and a Namespace of its own, so that it can call t.Parallel.
func New(t testing.TB) *Env {
	t.Helper()
	skipIfShort(t)
	return newEnv(t, &shared, startOnce())
}

// Alone is New on an API server of the test's own, for a release with fixed names or with webhooks that see everything.
func Alone(t testing.TB) *Env {
	t.Helper()
	skipIfShort(t)
	own := new(server)
	t.Cleanup(func() {
		if err := own.stop(); err != nil {
			t.Error("stopping the API server:", err)
		}
	})
	return newEnv(t, own, own.start())
}

func newEnv(t testing.TB, s *server, err error) *Env {
	t.Helper()
	e := &Env{TB: t, Name: fmt.Sprintf("test-%04d", lastID.Add(1)), server: s}
	e.Check(err)
	e.Config = rest.CopyConfig(s.plane.Config)
	e.Typed, err = kubernetes.NewForConfig(e.Config)
	e.Check(err)
	e.Client, err = client.New(e.Config, client.Options{})
	e.Check(err)
	e.Check(e.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: e.Name}}))
	return e
}

// Check ends the test if there is an error.
func (e *Env) Check(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

// Eventually waits until the condition holds, and ends the test if it never does.
func (e *Env) Eventually(what string, holds func() bool) {
	e.Helper()
	condition := func(context.Context) (bool, error) { return holds(), nil }
	if wait.PollUntilContextTimeout(context.Background(), 25*time.Millisecond, patience, true, condition) != nil {
		e.Fatalf("waited %s in vain until %s", patience, what)
	}
}

func skipIfShort(t testing.TB) {
	if testing.Short() {
		t.Skip("it needs an API server")
	}
}
