package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/source"
)

const workload = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {site: reg.test}}
spec:
  template:
    spec:
      containers:
      - name: busybox
        image: reg.test/team/app:1@sha256:DIGEST
        args: [--helper=reg.test/team/helper:2, -shell, reg.test/teamwork/sh:3, "https://reg.test/team/docs:1"]
        env: [{name: IMAGE, value: "reg.test:5000/team/other:4"}, {name: DEBUG, value: "no"}]
      - {name: hub, image: "busybox:5"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cm}
data: {_example: "image: reg.test/team/example:6", sidecar: "a: 1\nimage: 'reg.test/team/sidecar:7'\n"}
---
{apiVersion: a.test/v1, kind: Cache, metadata: {name: c}, spec: {image: reg.test/team/cached}}`

func customised(t *testing.T, keys string) (Loaded, error) {
	installation, err := config.Parse("f", []byte("apiVersion: staged-installer/v1\nkind: Installation\nreleases:\n- name: a\n  namespace: ns\n  sources: [{ref: '-'}]\n  "+keys))
	must(t, err)
	loader := &source.Loader{Stdin: strings.NewReader(strings.Replace(workload, "DIGEST", strings.Repeat("0", 64), 1))}
	return loadWith(t, loader, installation.Releases[0])
}

func TestImages(t *testing.T) {
	loaded, err := customised(t, "images: [{from: reg.test, to: all.test}, {from: reg.test/team/, to: m.test/t}, {from: docker.io, to: hub.test}]")
	must(t, err)
	want := "[all.test/teamwork/sh:3 hub.test/library/busybox:5 m.test/t/app:1@sha256:" + strings.Repeat("0", 64) +
		" m.test/t/cached m.test/t/helper:2 m.test/t/sidecar:7 reg.test:5000/team/other:4]"
	if got := fmt.Sprint(Images(loaded.Documents)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for _, untouched := range []string{`"site":"reg.test"`, "https://reg.test/team/docs:1", "reg.test/team/example:6", `"name":"busybox"`} {
		if !strings.Contains(content(t, loaded.Documents), untouched) {
			t.Errorf("%s was changed", untouched)
		}
	}
}

func TestPatches(t *testing.T) {
	loaded, err := customised(t, `patches:
  - patch: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: app, namespace: ns}, spec: {template: {spec: {containers: [{name: hub, tty: true}]}}}}"
  - {target: {labelSelector: site}, patch: "- {op: add, path: /spec/replicas, value: 3}"}
  - {target: {kind: Config.*}, patch: "$patch: delete"}`)
	must(t, err)
	deployment := loaded.Documents[0].Object
	containers := object.Map(object.PodTemplate(deployment), "spec")
	got := fmt.Sprintf("%d %v %v %q", len(loaded.Documents), object.Value(deployment.Object, "spec", "replicas"), object.Named(containers, "hub", "containers"),
		object.Named(object.Named(containers, "busybox", "containers"), "DEBUG", "env")["value"])
	if want := `2 3 map[image:busybox:5 name:hub tty:true] "no"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOverrideWithoutATargetIsAnError(t *testing.T) {
	for keys, want := range map[string]string{
		"configMaps: {ns/cn: {a: b}}":                                `no ConfigMap ns/cn; the nearest name is "ns/cm"`,
		"images: [{from: reg.test/tea, to: x.test}]":                 "f:7: images: no image starts with reg.test/tea",
		"patches: [{target: {name: ap}, patch: 'a: b'}]":             `f:7: the target matches no object of the release; the nearest name is "app"`,
		"patches: [{target: {}, patch: '- {op: remove, path: /x}'}]": "f:7: Deployment/app: ",
		"patches: [{target: {}, patch: file.yaml}]":                  "not the name of a file",
		`patches: [{target: {}, patch: "a: b\n---\nc: d"}]`:          "several documents",
		"ignore: [{target: {kind: Job}, paths: [/a]}]":               "f:7: the target matches no object",
		"verify: [{object: {kind: X}, expect: denied}]":              "f:7: the X has no apiVersion",
		"disableWebhooks: [w]":                                       "ships no webhook w",
	} {
		_, err := customised(t, keys)
		wantBadInput(t, err, want)
	}
}

func TestAnOverriddenObjectNamesTheConfigsLineFirst(t *testing.T) {
	loaded, err := customised(t, "configMaps:\n    cm: {a: b}\n  patches:\n  - {target: {name: app}, patch: 'spec: {replicas: -1}'}")
	must(t, err)
	for i, want := range []string{"f:10, which changes stdin:2", "f:8, which changes stdin:15", "stdin:20"} {
		if got := loaded.Documents[i].Origin; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
