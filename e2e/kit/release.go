//go:build linux

package kit

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/staged-installer/installer/manifests"
)

// Release is a manifest that a test can vary. Each change returns a copy.
type Release struct {
	e       *Env
	objects []*Object
}

// Empty returns a release without objects.
func (e *Env) Empty() Release { return Release{e: e} }

// Sample returns the sample release under the test's name, and removes its pods, webhooks and state after the test.
func (e *Env) Sample() Release {
	e.Cleanup(e.retire)
	return e.Empty().With(manifests.Sample)
}

// retire leaves the Namespace: deleting one costs more than all the rest.
func (e *Env) retire() {
	for _, kind := range []string{"ValidatingWebhookConfiguration/", "MutatingWebhookConfiguration/", "Deployment/sample/", "StatefulSet/sample/", "Job/sample/"} {
		for _, o := range e.List(kind) {
			if o.GetNamespace() != "" || strings.Contains(o.GetName(), e.Name) {
				e.Delete(kind + o.GetName())
			}
		}
	}
	// Every run reads all records in its state namespace, so each one left here would slow all later tests.
	for _, label := range []string{"staged-installer/record", "staged-installer/blob"} {
		own := metav1.ListOptions{LabelSelector: label + "=" + e.Name}
		e.Check(e.Typed.CoreV1().Secrets("installer-system").DeleteCollection(context.Background(), metav1.DeleteOptions{}, own))
	}
	// A conversion webhook that is gone would hold up the garbage collector for other tests.
	const crd = "CustomResourceDefinition/widgets.sample.test"
	if e.Find(crd) != nil && e.Field(crd, "spec", "conversion", "strategy") == "Webhook" {
		e.Patch(crd, "spec: {conversion: {strategy: None, webhook: null}}")
	}
}

// With adds YAML documents.
func (r Release) With(documents string) Release {
	r.e.Helper()
	r.objects = slices.Clone(r.objects)
	for document := range strings.SplitSeq(r.e.Expand(documents), "\n---\n") {
		o := &Object{}
		r.e.Check(yaml.Unmarshal([]byte(document), o))
		r.objects = append(r.objects, o)
	}
	return r
}

func (r Release) index(kindAndName string) int {
	r.e.Helper()
	at := slices.IndexFunc(r.objects, func(o *Object) bool { return o.GetKind()+"/"+o.GetName() == r.e.Expand(kindAndName) })
	if at < 0 {
		r.e.Fatalf("the release has no %s", kindAndName)
	}
	return at
}

// Without removes objects, each given as Kind/name.
func (r Release) Without(kindsAndNames ...string) Release {
	r.e.Helper()
	for _, name := range kindsAndNames {
		at := r.index(name)
		r.objects = slices.Delete(slices.Clone(r.objects), at, at+1)
	}
	return r
}

// First keeps the first objects, as a download that was cut off does.
func (r Release) First(count int) Release {
	r.objects = r.objects[:count]
	return r
}

// Patch changes the object Kind/name by a strategic merge patch in YAML.
func (r Release) Patch(kindAndName, patch string) Release {
	r.e.Helper()
	at := r.index(kindAndName)
	original, err := json.Marshal(r.objects[at])
	r.e.Check(err)
	changes, err := yaml.YAMLToJSON([]byte(r.e.Expand(patch)))
	r.e.Check(err)
	var patched []byte
	if typed, unknown := scheme.Scheme.New(r.objects[at].GroupVersionKind()); unknown == nil {
		patched, err = strategicpatch.StrategicMergePatch(original, changes, typed)
	} else {
		patched, err = jsonpatch.MergePatch(original, changes)
	}
	r.e.Check(err)
	r.objects = slices.Clone(r.objects)
	r.objects[at] = &Object{}
	r.e.Check(r.objects[at].UnmarshalJSON(patched))
	return r
}

// Container changes the webhook's container.
func (r Release) Container(fields string) Release {
	return r.Patch("Deployment/webhook", "spec: {template: {spec: {containers: [{name: webhook, "+fields+"}]}}}")
}

// Switch sets one of the sample program's switches.
func (r Release) Switch(name, value string) Release {
	return r.Container("env: [{name: " + name + ", value: '" + value + "'}]")
}

// Setting sets a key of the ConfigMap that the webhook validates and needs.
func (r Release) Setting(key, value string) Release {
	return r.Patch("ConfigMap/settings", "data: {"+key+": "+value+"}")
}

// YAML returns the manifest.
func (r Release) YAML() string {
	var documents []string
	for _, o := range r.objects {
		document, err := yaml.Marshal(o)
		r.e.Check(err)
		documents = append(documents, string(document))
	}
	return strings.Join(documents, "---\n")
}

// File writes the manifest, and returns its path.
func (r Release) File() string { return r.e.File("release.yaml", r.YAML()) }

// Run starts an installer command on the release.
func (r Release) Run(command string, args ...string) *Run {
	r.e.Helper()
	return r.e.Installer(r.e.withDefaults(append([]string{command, "-f", r.File()}, args...))...)
}

// Apply applies the release, which must succeed and print the texts.
func (r Release) Apply(texts ...string) *Run {
	r.e.Helper()
	return r.Run("apply").Exits(0, texts...)
}

// Only keeps the objects given as Kind/name.
func (r Release) Only(kindsAndNames ...string) Release {
	kept := Release{e: r.e}
	for _, name := range kindsAndNames {
		kept.objects = append(kept.objects, r.objects[r.index(name)])
	}
	return kept
}

// Config is an installer.yaml on disk.
type Config struct {
	e    *Env
	Path string
}

// ConfigText returns an installer.yaml with the given entries of releases.
func (e *Env) ConfigText(releases string) string {
	return "apiVersion: staged-installer/v1\nkind: Installation\nreleases:\n" + strings.ReplaceAll(e.Expand(releases), "\t", "  ")
}

// Config writes an installer.yaml with the given entries of releases.
func (e *Env) Config(releases string) Config {
	return Config{e, e.File("installer.yaml", e.ConfigText(releases))}
}

// Run starts an installer command on the config.
func (c Config) Run(command string, args ...string) *Run {
	c.e.Helper()
	return c.e.Installer(append([]string{command, "-c", c.Path}, args...)...)
}
