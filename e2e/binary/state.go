package binary

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// These are the arguments for each revision.
const (
	V1          = " -f v1.yaml --name NAME"
	V2          = " -f v2.yaml --name NAME"
	V2Overrides = " -c overrides.yaml"
	V2ByReplace = V2 + " --strategy replace"
)

// State is what the tests look at to tell the revisions apart.
type State struct {
	Image, Colour, Greeting, Level, Token string
	ConfigMaps                            string
}

// These are the revisions as they are live, with and without the hand edit.
var (
	AtV1       = State{"images.test/server:1", "blue", "hello", "info", "made-up-1", "logging only-in-v1 settings"}
	AtV1Edited = State{"images.test/server:1", "blue", "hello", "edited", "made-up-1", "logging only-in-v1 settings"}
	AtV2       = State{"images.test/server:2", "green", "hello", "info", "made-up-2", "logging only-in-v2 settings"}
	AtV2Edited = State{"images.test/server:2", "green", "hello", "edited", "made-up-2", "logging only-in-v2 settings"}
	Overridden = State{
		"mirror.test/team/server:2", "green", "overridden", "edited", "made-up-2", "logging only-in-v2 settings",
	}
)

// WantSettled checks that the release is as the input asks, and that nothing is left to write.
func (r *Release) WantSettled(input string, want State) {
	r.Helper()
	r.WantEqual("the live release", r.Shows(), want)
	r.WantArmed()
	r.WritesNothing("plan --exit-code" + input)
	r.AddsOnlyTheSummary("apply" + input)
	r.WritesNothing("apply" + input)
	status := r.Status(0)
	r.WantEqual("drift", len(status.Drift), 0)
	r.WantEqual("whether status lists the hand edit", len(status.Edits) == 1, want.Level == "edited")
}

func (r *Release) WantArmed() {
	r.Helper()
	configuration := r.Configuration()
	r.Check(r.Client.Get(r.Context(), client.ObjectKeyFromObject(configuration), configuration))
	r.WantEqual("gates", len(configuration.Webhooks[0].MatchConditions), 0)
}

func (r *Release) WantEqual(what string, got, want any) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Fatalf("%s (- want, + got):\n%s", what, diff)
	}
}

// Status is a part of what installer status prints.
type Status struct {
	Drift, Edits []any
	LastRun      struct{ Status string }
}

func (r *Release) Status(code int) Status {
	r.Helper()
	var document struct{ Releases [1]Status }
	r.Check(json.Unmarshal([]byte(r.Exits(code, "status NAME -o json")), &document))
	return document.Releases[0]
}

// Shows leaves the fields of missing objects empty.
func (r *Release) Shows() (l State) {
	var configMaps corev1.ConfigMapList
	r.Check(r.Client.List(r.Context(), &configMaps, client.InNamespace(r.ID)))
	var names []string
	data := map[string]string{}
	for _, configMap := range configMaps.Items {
		names = append(names, configMap.Name)
		maps.Copy(data, configMap.Data)
	}
	l.ConfigMaps, l.Colour, l.Greeting, l.Level = strings.Join(names, " "), data["colour"], data["greeting"], data["level"]
	var secret corev1.Secret
	if r.Client.Get(r.Context(), client.ObjectKey{Namespace: r.ID, Name: "token"}, &secret) == nil {
		l.Token = string(secret.Data["token"])
	}
	var deployment appsv1.Deployment
	if r.Client.Get(r.Context(), client.ObjectKey{Namespace: r.ID, Name: "server"}, &deployment) == nil {
		l.Image = deployment.Spec.Template.Spec.Containers[0].Image
	}
	return l
}

var CRDKind = schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}
