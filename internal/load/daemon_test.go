package load

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/rollout"
)

func TestDaemonMakesTheSameRequestAsApply(t *testing.T) {
	on := new(true)
	loader := &Loader{Report: func(apply.Event) {}, Flags: Flags{
		Scope:   Scope{Namespace: "place", StateNamespace: "state", Timeout: time.Hour},
		Sources: []string{"../../manifests/sample-chart"}, Name: "a", ReleaseName: "b",
		Chart:            ChartFlags{Values: chart.ValueFlags{Set: []string{"colour=red"}}},
		HighAvailability: on, CreateNamespace: on, SkipChecks: []string{"suspended"}, MaxObjectSize: "3Mi",
		Upgrade: &UpgradeFlags{Strategy: plan.Replacing, Adopt: on, AllowMassPrune: on, MigrateStorage: on, RollbackOnFailure: on},
	}}
	// With its place given, a release is loaded without a request to the cluster.
	loader.Connect = func() (*rollout.Installer, error) { return nil, errors.New("there is no cluster") }
	applied, err := loader.Releases(t.Context())
	settings, settingsErr := loader.DaemonSettings(t.Context())
	if err = errors.Join(err, settingsErr); err != nil {
		t.Fatal(err)
	}
	wanted := settings.Load(t.Context()).Releases[0]
	sameChart := cmp.Comparer(func(a, b *render.Sources) bool { return a.Identity() == b.Identity() })
	if difference := cmp.Diff(applied[0], wanted.Request, sameChart, cmpopts.IgnoreUnexported(gather.Request{})); difference != "" || wanted.Err != nil {
		t.Errorf("%v\n%s", wanted.Err, difference)
	}
	if difference := cmp.Diff(applied[0].Options, settings.Defaults.Options); difference != "" {
		t.Errorf("the passes over a stored revision have other options:\n%s", difference)
	}
}
