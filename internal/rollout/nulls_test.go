package rollout_test

import (
	"strings"
	"testing"
	"time"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/render"
	"github.com/staged-installer/installer/internal/source"
)

func TestNullsAndRepeatsThatKubectlAccepts(t *testing.T) {
	const pod = "/spec/template/spec"
	for name, test := range map[string]struct{ document, pointer, want string }{
		"null item":     {deployment("imagePullSecrets: [null],", ""), pod + "/imagePullSecrets", "<nil>"},
		"empty item":    {deployment("imagePullSecrets: [{}],", ""), pod + "/imagePullSecrets", "[map[]]"},
		"null name":     {deployment("imagePullSecrets: [{name: null}],", ""), pod + "/imagePullSecrets", "[map[]]"},
		"null protocol": {deployment("", "ports: [{containerPort: 80, protocol: null}]"), pod + "/containers/0/ports/0/protocol", "TCP"},
		"no protocol":   {service("a", `ports: [{port: 80, protocol: ""}]`), "/spec/ports/0/protocol", "TCP"},
		"null fields": {
			deployment("volumes: null, affinity: null,", "env: [{name: A, value: null}], resources: {limits: null}"),
			pod + "/containers/0/env", "[map[name:A]]",
		},
		"aliases of one host": {
			deployment("hostAliases: [{ip: 10.0.0.1, hostnames: [a]}, {ip: 10.0.0.1, hostnames: [b]}],", ""),
			pod + "/hostAliases", "[map[hostnames:[a b] ip:10.0.0.1]]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			reader := render.Reader{Loader: &source.Loader{Stdin: strings.NewReader(test.document)}}
			sources, err := reader.Read(t.Context(), config.Release{Namespace: e.Name, Sources: []config.Source{{Ref: "-"}}})
			e.Check(err)
			loaded, err := sources.Render(t.Context(), chart.Cluster{Now: time.Now()})
			e.Check(err)
			rendered, err := loaded.Documents[0].Object.MarshalJSON()
			e.Check(err)
			if e.apply(string(rendered)); e.field(test.document, test.pointer) != test.want {
				t.Errorf("got %s, want %s", e.field(test.document, test.pointer), test.want)
			}
		})
	}
}

func TestCustomResourceKeepsOnlyTheNullsThatItsSchemaAllows(t *testing.T) {
	crd := gadgets(`}, may: {type: string, nullable: true}, given: {type: string, default: a},
		free: {type: object, x-kubernetes-preserve-unknown-fields: true},
		list: {type: array, items: {type: object, additionalProperties: {type: string}}`)
	resource := gadget("size: null, unknown: null, may: null, given: null, free: {a: null}, list: [{a: null, b: b}]")
	for name, shipped := range map[string][]string{"own kind": {crd, resource}, "another's kind": {resource}} {
		t.Run(name, func(t *testing.T) {
			e := begin(t)
			if len(shipped) == 1 {
				e.Check(e.installer.Apply(t.Context(), e.release("other", crd)).Err)
			}
			e.apply(shipped...)
			if got := e.field(resource, "/spec"); got != "map[free:map[a:<nil>] given:a list:[map[b:b]] may:<nil>]" {
				t.Errorf("got %s", got)
			}
		})
	}
}
