package sequences

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/e2e/apiserver"
)

// NAME stands for the name of the release, which is unique to each play of a sequence.
const (
	homeNamespace = "NAME"
	// otherNamespace is also the kubeconfig's, so it is where a forgotten -n would lead.
	otherNamespace = "NAME-other"
	stateNamespace = "NAME-state"
)

func allNamespaces() []string {
	return append(tenantNamespaces(), homeNamespace, otherNamespace, stateNamespace)
}

// world is where one sequence is played.
type world struct {
	*apiserver.Env
	dir, kubeconfig string

	form form
	// values are for the next apply. If that is refused, the user goes back to those last accepted.
	values, accepted values
	// next gathers the flags and disturbances of the coming command.
	next, last command
	backups    [][]object
	ledger     ledger
	// recordIsTrue means that the last command has succeeded, and that its state was not damaged since.
	recordIsTrue bool
	// addedTo is the Deployment in which a platform's additions must stay, or "".
	addedTo types.UID

	// mu makes writes take turns, and guards the rest while the installer runs.
	mu      sync.Mutex
	running *process
	// controlled has the namespaces in which the controllers run.
	controlled map[string]bool
	// dependents are the objects that were given an owner.
	dependents []ref
	// edits are the hand edits that must be there.
	edits     map[key]handEdit
	editCount int
	// editedSecrets are all values that were edited into a Secret.
	editedSecrets []string
	// usersOwn and handMarked are objects that must stay, whatever they look like now.
	usersOwn, handMarked map[types.UID]bool

	lines   []string
	endings []string
	fault   *fault
}

// outcome is what came of a sequence.
type outcome struct {
	// steps end with the one that showed the fault.
	steps []step
	// commands are the places of the steps that ran the installer.
	commands   []int
	transcript string
	endings    []string
	fault      *fault
}

// play does the steps in a new world, until a promise is broken.
func play(t *testing.T, steps []step) outcome {
	s := &scope{TB: t}
	defer s.end()
	w := newWorld(s)
	var commands []int
	for n, do := range steps {
		if do(w); len(w.endings) > len(commands) {
			commands = append(commands, n)
		}
		if w.fault != nil {
			steps = steps[:n+1]
			w.fault.detail = w.abridge(w.fault.detail)
			break
		}
	}
	return outcome{steps, commands, w.abridge(strings.Join(w.lines, "\n") + "\n"), w.endings, w.fault}
}

func newWorld(t testing.TB) *world {
	w := &world{
		Env: apiserver.New(t), dir: t.TempDir(),
		values: defaultValues(), accepted: defaultValues(), next: newCommand(), ledger: newLedger(),
		controlled: map[string]bool{}, edits: map[key]handEdit{},
		usersOwn: map[types.UID]bool{}, handMarked: map[types.UID]bool{},
	}
	w.Cleanup(w.empty)
	w.OnJob = w.onJob
	for _, name := range append(tenantNamespaces(), otherNamespace) {
		w.Check(w.Client.Create(w.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.expand(name)}}))
	}
	w.kubeconfig = w.Kubeconfig(w.Proxy(w.Config, w.intercept))
	file, err := clientcmd.LoadFromFile(w.kubeconfig)
	w.Check(err)
	file.Contexts[file.CurrentContext].Namespace = w.expand(otherNamespace)
	w.Check(clientcmd.WriteToFile(*file, w.kubeconfig))
	return w
}

func (w *world) expand(text string) string  { return strings.ReplaceAll(text, "NAME", w.Name) }
func (w *world) abridge(text string) string { return strings.ReplaceAll(text, w.Name, "NAME") }

// say adds a line to the transcript.
func (w *world) say(format string, args ...any) {
	w.lines = append(w.lines, fmt.Sprintf(format, args...))
}

// empty removes what the sequence has made, or the server would get slower with each.
func (w *world) empty() {
	w.deleteState(stateKinds...)
	for _, o := range w.snapshot() {
		w.Check(client.IgnoreNotFound(w.Client.Delete(w.Context(), o)))
	}
	for namespace := range w.controlled {
		w.Check(w.Client.DeleteAllOf(w.Context(), w.blank(ref{kind: sliceKind}), client.InNamespace(namespace)))
	}
	for _, name := range allNamespaces() {
		w.deleteAll(name, secretKind, eventKind)
		w.Check(client.IgnoreNotFound(w.removeNamespace(w.expand(name))))
	}
}

func (w *world) removeNamespace(name string) error {
	namespaces := w.Typed.CoreV1().Namespaces()
	if err := namespaces.Delete(w.Context(), name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	namespace, err := namespaces.Get(w.Context(), name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	namespace.Spec.Finalizers = nil
	_, err = namespaces.Finalize(w.Context(), namespace, metav1.UpdateOptions{})
	return err
}

// scope cleans up after one play, since a test that shrinks has many.
type scope struct {
	testing.TB
	cleanups []func()
}

func (s *scope) Cleanup(f func()) { s.cleanups = append(s.cleanups, f) }

// Log drops the controllers' notes of races that they have lost, unless all is to be shown.
func (s *scope) Log(args ...any) {
	if *trace {
		s.TB.Log(args...)
	}
}

func (s *scope) end() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
}
