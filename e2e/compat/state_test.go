package compat

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	v1          = " -f v1.yaml --name NAME"
	v2          = " -f v2.yaml --name NAME"
	v2Overrides = " -c overrides.yaml"
	v2ByReplace = v2 + " --strategy replace"
)

// live is what the tests look at to tell the revisions apart.
type live struct {
	Image, Colour, Greeting, Level, Token string
	ConfigMaps                            string
}

var (
	atV1       = live{"images.test/server:1", "blue", "hello", "info", "made-up-1", "logging only-in-v1 settings"}
	atV1Edited = live{"images.test/server:1", "blue", "hello", "edited", "made-up-1", "logging only-in-v1 settings"}
	atV2       = live{"images.test/server:2", "green", "hello", "info", "made-up-2", "logging only-in-v2 settings"}
	atV2Edited = live{"images.test/server:2", "green", "hello", "edited", "made-up-2", "logging only-in-v2 settings"}
	overridden = live{
		"mirror.test/team/server:2", "green", "overridden", "edited", "made-up-2", "logging only-in-v2 settings",
	}
)

// fromFixture runs a test on the state that each released commit left after it had applied v1 and then run the steps.
func fromFixture(t *testing.T, fixture string, steps, test func(*release)) {
	forEachCommit(t, func(t *testing.T, commit string) {
		name, path := fixture+"-"+commit, filepath.Join(fixtures, commit, fixture+".yaml")
		if *record != "" && !t.Run("record", func(t *testing.T) {
			r := newRelease(t, name)
			r.exits(0, "apply"+v1)
			steps(r)
			r.saveFixture(path)
		}) {
			t.FailNow()
		}
		r := newRelease(t, name)
		r.restoreFixture(path)
		test(r)
	})
}

func TestInstalledRelease(t *testing.T) {
	fromFixture(t, "installed", func(*release) {}, func(r *release) {
		r.wantHistory("1 succeeded current")
		r.wantSettled(v1, atV1)

		r.exits(0, "apply"+v2)
		r.wantSettled(v2, atV2)
		r.exits(0, "rollback NAME")
		r.wantSettled(v1, atV1)
		r.wantHistory("1 succeeded", "2 succeeded", "3 succeeded current from 1")
	})
}

func TestUpgradedRelease(t *testing.T) {
	upgrade := func(r *release) {
		r.editByHand()
		r.exits(0, "apply"+v2Overrides)
	}
	fromFixture(t, "upgraded", upgrade, func(r *release) {
		r.wantHistory("1 succeeded", "2 succeeded current")
		r.wantSettled(v2Overrides, overridden)

		r.exits(0, "rollback NAME")
		r.wantSettled(v1, atV1Edited)
		r.exits(0, "rollback NAME 2")
		r.wantSettled(v2Overrides, overridden)
	})
}

func killMidUpgrade(r *release) { r.killAfter(http.MethodPatch, "/configmaps/only-in-v2", "apply"+v2) }

func TestKilledUpgradeIsFinished(t *testing.T) {
	fromFixture(t, "killed", killMidUpgrade, func(r *release) {
		r.wantFinishedBy(v2, atV2)
		r.exits(0, "rollback NAME")
		r.wantSettled(v1, atV1)
	})
}

func TestKilledUpgradeIsRolledBack(t *testing.T) {
	fromFixture(t, "abandoned", killMidUpgrade, func(r *release) {
		r.exits(0, "rollback NAME")
		r.wantSettled(v1, atV1)
	})
}

// killUnderExemption leaves an exempt webhook, and a journal that holds the previous colour.
func killUnderExemption(r *release) {
	r.webhook.Down()
	r.killAfter(http.MethodPatch, "/configmaps/settings", "apply"+v2)
}

func TestWriteUnderAnExemptionIsKept(t *testing.T) {
	fromFixture(t, "exempt", killUnderExemption, func(r *release) {
		r.wantFinishedBy(v2, atV2)
		r.exits(0, "rollback NAME")
		r.wantSettled(v1, atV1)
	})
}

func TestWriteUnderAnExemptionIsPutBack(t *testing.T) {
	fromFixture(t, "refused", killUnderExemption, func(r *release) {
		r.wantEqual("the colour before", r.live().Colour, "green")
		r.refuseColour("green")
		r.exits(1, "apply"+v2)
		r.wantEqual("the colour after", r.live().Colour, "blue")
		r.wantArmed()
	})
}

func TestHandEditIsCarriedThroughAKilledReplace(t *testing.T) {
	killMidTeardown := func(r *release) {
		r.editByHand()
		r.killAfter(http.MethodDelete, "/configmaps/logging", "apply"+v2ByReplace)
	}
	fromFixture(t, "replaced", killMidTeardown, func(r *release) {
		r.wantEqual("the level outside the journal", r.live().Level, "")
		r.wantFinishedBy(v2ByReplace, atV2Edited)
		r.exits(0, "rollback NAME")
		r.wantSettled(v1, atV1Edited)
	})
}

// wantFinishedBy checks that a killed upgrade is shown as such, and that the same command finishes it.
func (r *release) wantFinishedBy(input string, want live) {
	r.Helper()
	r.wantHistory("1 succeeded current", "2 running")
	r.wantEqual("the last run", r.status(3).LastRun.Status, "running")
	r.exits(0, "apply"+input)
	r.wantHistory("1 succeeded", "2 succeeded current")
	r.wantSettled(input, want)
}

// wantSettled checks that the release is as the input asks, and that nothing is left to write.
func (r *release) wantSettled(input string, want live) {
	r.Helper()
	r.wantEqual("the live release", r.live(), want)
	r.wantArmed()
	r.writesNothing("plan --exit-code" + input)
	r.addsOnlyTheSummary("apply" + input)
	r.writesNothing("apply" + input)
	status := r.status(0)
	r.wantEqual("drift", len(status.Drift), 0)
	r.wantEqual("whether status lists the hand edit", len(status.Edits) == 1, want.Level == "edited")
}

func (r *release) wantArmed() {
	r.Helper()
	configuration := r.configuration()
	r.Check(r.Client.Get(r.Context(), client.ObjectKeyFromObject(configuration), configuration))
	r.wantEqual("gates", len(configuration.Webhooks[0].MatchConditions), 0)
}

func (r *release) wantHistory(want ...string) {
	r.Helper()
	var history struct {
		Revisions []struct {
			Number, RollbackOf, Objects int
			Status                      string
			Current                     bool
			Sources                     []string
		}
	}
	r.Check(json.Unmarshal([]byte(r.exits(0, "history NAME -o json")), &history))
	var lines []string
	for _, revision := range history.Revisions {
		line := fmt.Sprint(revision.Number, " ", revision.Status)
		if revision.Current {
			line += " current"
		}
		if revision.RollbackOf != 0 {
			line += fmt.Sprint(" from ", revision.RollbackOf)
		}
		lines = append(lines, line)
		r.wantEqual("objects and sources of "+line, []int{revision.Objects, len(revision.Sources)}, []int{11, 1})
	}
	r.wantEqual("the history", lines, want)
}

func (r *release) wantEqual(what string, got, want any) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Fatalf("%s (- want, + got):\n%s", what, diff)
	}
}

type status struct {
	Drift, Edits []any
	LastRun      struct{ Status string }
}

func (r *release) status(code int) status {
	r.Helper()
	var document struct{ Releases [1]status }
	r.Check(json.Unmarshal([]byte(r.exits(code, "status NAME -o json")), &document))
	return document.Releases[0]
}

// live leaves the fields of missing objects empty.
func (r *release) live() (l live) {
	var configMaps corev1.ConfigMapList
	r.Check(r.Client.List(r.Context(), &configMaps, client.InNamespace(r.name)))
	var names []string
	data := map[string]string{}
	for _, configMap := range configMaps.Items {
		names = append(names, configMap.Name)
		maps.Copy(data, configMap.Data)
	}
	l.ConfigMaps, l.Colour, l.Greeting, l.Level = strings.Join(names, " "), data["colour"], data["greeting"], data["level"]
	var secret corev1.Secret
	if r.Client.Get(r.Context(), client.ObjectKey{Namespace: r.name, Name: "token"}, &secret) == nil {
		l.Token = string(secret.Data["token"])
	}
	var deployment appsv1.Deployment
	if r.Client.Get(r.Context(), client.ObjectKey{Namespace: r.name, Name: "server"}, &deployment) == nil {
		l.Image = deployment.Spec.Template.Spec.Containers[0].Image
	}
	return l
}
