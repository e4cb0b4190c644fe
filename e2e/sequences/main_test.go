// Package sequences draws what users might do to one release, does it with the built installer, and checks a list of
// promises after each command. It imports nothing from internal/, so it cannot share a mistake with the planner.
//
// Each sequence is a subtest that is named after its seed. The seeds count up from -rapid.seed:
//
//	go test ./e2e/sequences                                                    # a few, always the same
//	go test ./e2e/sequences -v -rapid.seed 1000 -rapid.checks 2000 -timeout 0  # a long search
//	go test ./e2e/sequences -v -rapid.seed 1234 -rapid.checks 1 -trace         # one, with all of its output
//
// To add a promise, see promises_test.go. Those about secrets are in passwords_test.go and leaks_test.go.
// To add a step, see draw_test.go. A new step or setting changes the sequence that a seed stands for.
package sequences

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/staged-installer/installer/e2e/apiserver"
	"github.com/staged-installer/installer/e2e/binary"
)

var (
	given      = flag.String("installer", "", "absolute path of the installer to run, in place of one built from this tree")
	trace      = flag.Bool("trace", false, "log each sequence, with the output and the writes of each command")
	shrinkTime = flag.Duration("shrink", time.Minute, "time for shrinking each kind of fault")

	built binary.Build
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "8", "rapid.steps": "6"} {
		setDefault(name, value)
	}
	code := apiserver.Main(m)
	built.Remove()
	os.Exit(code)
}

// setDefault changes one of rapid's defaults. The flag and its variable, such as RAPID_SEED, still win.
func setDefault(name, value string) {
	if os.Getenv(strings.ToUpper(strings.ReplaceAll(name, ".", "_"))) != "" {
		return
	}
	if err := flag.Set(name, value); err != nil {
		panic(err)
	}
}

func flagValue[T any](name string) T {
	return flag.Lookup(name).Value.(flag.Getter).Get().(T)
}

// installer returns the path of the binary under test.
func installer() (string, error) {
	if *given != "" {
		return *given, nil
	}
	return built.Path()
}
