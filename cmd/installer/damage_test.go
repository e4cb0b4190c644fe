package main_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/staged-installer/installer/e2e/binary"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// withConfigMaps returns a release, for which FILE.yaml holds its Namespace and the ConfigMaps that FILE's letters name.
func withConfigMaps(t *testing.T, name string, files ...string) *release {
	t.Parallel()
	r := newRelease(t, name)
	for _, file := range files {
		text := "{apiVersion: v1, kind: Namespace, metadata: {name: NAME}}\n"
		for _, letter := range file {
			text += fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: cm-%c, namespace: NAME}}\n", letter)
		}
		r.Write(file+".yaml", r.Expand(text))
	}
	return r
}

type finding struct{ Code, Object, Message, Fix string }

// findings runs a pass that must succeed.
func (r *release) findings(line string) []finding {
	r.Helper()
	var document struct {
		Releases [1]struct{ Findings []finding }
	}
	r.Check(json.Unmarshal([]byte(r.Exits(0, line+" -o json")), &document))
	return document.Releases[0].Findings
}

// wantPass runs a pass, and checks its findings' codes and the ConfigMaps that exist after it.
func (r *release) wantPass(line, codes, configMaps string) {
	r.Helper()
	var got []string
	for _, finding := range r.findings(line) {
		got = append(got, finding.Code)
	}
	r.WantEqual("the findings of "+line, strings.Join(got, " "), codes)
	r.WantEqual("the ConfigMaps after "+line, strings.ReplaceAll(r.Shows().ConfigMaps, "cm-", ""), configMaps)
}

func (r *release) spoilRecord(release string, keys ...string) {
	var secret corev1.Secret
	key := client.ObjectKey{Namespace: r.StateNamespace(), Name: "staged-installer." + release}
	r.Check(r.Client.Get(r.Context(), key, &secret))
	for _, key := range keys {
		secret.Data[key] = []byte("{{")
	}
	r.Check(r.Client.Update(r.Context(), &secret))
}

func (r *release) deleteBlobs(release string) {
	r.Check(r.Client.DeleteAllOf(r.Context(), &corev1.Secret{},
		client.InNamespace(r.StateNamespace()), client.MatchingLabels{"staged-installer/blob": release}))
}

func TestDamagedRecordIsRebuiltAndStopsNoOtherRelease(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		keys    []string
		history int
	}{
		"record":    {[]string{"record.json"}, 2},
		"inventory": {[]string{"inventory.json.gz"}, 0},
		"both":      {[]string{"record.json", "inventory.json.gz"}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			r := withConfigMaps(t, "damaged-"+name, "sxy", "abs", "as", "x")
			r.Exits(0, "apply --name other -f sxy.yaml")
			r.Exits(0, "apply --name hurt -f abs.yaml")
			r.spoilRecord("hurt", test.keys...)

			r.wantPass("apply --name other -f x.yaml", "", "a b s x")
			r.Exits(0, "status other")
			r.WantEqual("whether status tells", strings.Contains(r.Exits(3, "status"), "its record is damaged"), true)
			r.Exits(test.history, "history hurt")
			r.Exits(2, "rollback hurt")

			r.wantPass("apply --name hurt -f as.yaml", "state-rebuilt", "a b s x")
			r.wantPass("apply --name hurt -f as.yaml", "", "a s x")
			r.WritesNothing("apply --name hurt -f as.yaml")
			r.spoilRecord("hurt", test.keys...)
			r.wantPass("uninstall hurt", "", "x")
		})
	}
}

func TestNothingIsDeletedBesideAReleaseOfWhichNothingIsKnown(t *testing.T) {
	r := withConfigMaps(t, "damaged-all", "sxy", "as", "x")
	r.Exits(0, "apply --name other -f sxy.yaml")
	r.Exits(0, "apply --name hurt -f as.yaml")
	r.spoilRecord("hurt", "record.json", "inventory.json.gz")
	r.deleteBlobs("hurt")

	r.wantPass("apply --name other -f x.yaml", "state-damaged", "a s x y")
	r.WritesNothing("apply --name other -f x.yaml")
	r.Exits(2, "uninstall other")
	r.Exits(2, "uninstall hurt")
	r.wantPass("apply --name hurt -f as.yaml", "state-rebuilt", "a s x y")
	r.wantPass("apply --name other -f x.yaml", "", "a s x")
}

func TestLostJournalDoesNotStopTheNextRun(t *testing.T) {
	t.Parallel()
	r := newRelease(t, "damaged-journal")
	r.Exits(0, "apply"+binary.V1)
	r.KillUnderExemption()
	r.deleteBlobs(r.ID)
	r.RefuseColour("plaid")
	r.WantEqual("whether status tells", strings.Contains(r.Exits(3, "status"), "its journal cannot be read"), true)

	r.WantEqual("whether it warns", strings.Contains(r.Exits(0, "apply"+binary.V2), "state-rebuilt"), true)
	r.WantArmed()
	r.Exits(0, "apply"+binary.V2)
	r.WantSettled(binary.V2, binary.AtV2)
}

func TestLostRevisionIsStoredAgain(t *testing.T) {
	r := withConfigMaps(t, "damaged-revision", "a")
	r.Exits(0, "apply --name hurt -f a.yaml")
	r.deleteBlobs("hurt")
	r.Exits(3, "status hurt")
	r.wantPass("apply --name hurt -f a.yaml", "", "a")
	r.Exits(0, "status hurt")
}

func TestRollbackWithADamagedInventory(t *testing.T) {
	r := withConfigMaps(t, "damaged-rollback", "a", "b")
	r.Exits(0, "apply --name hurt -f a.yaml")
	r.Exits(0, "apply --name hurt -f b.yaml")
	r.spoilRecord("hurt", "inventory.json.gz")
	r.wantPass("rollback hurt", "state-rebuilt", "a b")
	r.wantPass("rollback hurt", "", "a")
}
