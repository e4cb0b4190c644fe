package main

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/staged-installer/installer/e2e/apiserver"
)

func secretWith(value string) string {
	return `{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: db}, stringData: {password: ` + value + `}}`
}

func TestSavedPlanHoldsForTheSecretValueThatItSaw(t *testing.T) {
	s := newPlain(t)
	for _, value := range []string{"first-value", "planned-value", "hotfix-value"} {
		if s.ship([]string{secretWith(value)}); value == "planned-value" {
			s.run(0, "plan --out plan.json -n NAME"+input)
		} else {
			s.run(0, applyHere)
		}
	}
	s.ship([]string{secretWith("planned-value")})
	s.refusesTo(applyHere+" --plan plan.json", "plan-outdated", "a secret value that it overwrites has been changed since")
	s.run(0, "plan --out plan.json -n NAME"+input)
	text, err := os.ReadFile("plan.json")
	s.Check(err)
	for _, value := range []string{"planned-value", "hotfix-value"} {
		stored := base64.StdEncoding.EncodeToString([]byte(value))
		sum := sha256.Sum256([]byte(strconv.Quote(stored)))
		for _, trace := range []string{value, stored, hex.EncodeToString(sum[:8])} {
			if strings.Contains(string(text), trace) {
				t.Errorf("the file has %s", trace)
			}
		}
	}
	s.run(0, applyHere+" --plan plan.json")
}

func TestSavedPlanCoversWhatASecretOrAHookLooksUp(t *testing.T) {
	const looked = `{{ (lookup "v1" "ConfigMap" .Release.Namespace "source").data.a }}`
	for name, template := range map[string]string{
		"Secret": secretWith(looked),
		"hook":   strings.Replace(jobWith("migrate", "helm.sh/hook: pre-install"), "image: a", "image: "+looked, 1) + "\n---\n" + configMap("a", ""),
	} {
		t.Run(name, func(t *testing.T) {
			s := newPlain(t)
			s.RunControllers(s.Name)
			s.writeNamed()
			workstation{t}.write("chart/templates/all.yaml", "%s", strings.ReplaceAll(template, "NAME", s.Name))
			s.Create(configMap("source", "data: {a: reviewed}"))
			const chart = " -f chart --name app -n NAME"
			s.run(0, "plan --out plan.json"+chart)
			s.edit(configMap("source", ""), `[{"op": "replace", "path": "/data/a", "value": "other"}]`)
			s.refusesTo("apply --plan plan.json"+chart, "its content is not what was planned")
			s.edit(configMap("source", ""), `[{"op": "replace", "path": "/data/a", "value": "reviewed"}]`)
			s.run(0, "apply --plan plan.json"+chart)
		})
	}
}

func TestChangeToOneReleaseOutdatesOnlyThePlansOfItsDependants(t *testing.T) {
	s := newPlain(t)
	s.writeNamed()
	configure := func(base, top, apart string) {
		release := "{name: %s, namespace: NAME, dependsOn: [%s], sources: [{ref: chart, values: {a: %s}}]},"
		s.configure("releases: [" + fmt.Sprintf(release+release+release, "base", "", base, "top", "base", top, "apart", "", apart) + "]")
	}
	configure("old", "old", "old")
	s.run(0, "apply -c installer.yaml")
	configure("old", "old", "new")
	s.run(0, "plan -c installer.yaml --out apart.json")
	configure("old", "new", "old")
	s.run(0, "plan -c installer.yaml --out top.json")
	configure("new", "old", "old")
	s.run(0, "apply -c installer.yaml")

	configure("new", "old", "new")
	s.run(0, "apply -c installer.yaml --plan apart.json", "ConfigMap/NAME/apart")
	configure("new", "new", "new")
	s.refusesTo("apply -c installer.yaml --plan top.json", "it depends on release base, which has changed since")
}

func TestSurpriseWhileTheRevisionOfAChartIsStoredUnderASavedPlan(t *testing.T) {
	s := newGuarded(t)
	s.writeNamed()
	workstation{t}.write("chart/templates/guard.yaml", "%s", strings.Join(s.documents[1:3], "\n---\n"))
	const chart = " -f chart --name app -n NAME"
	s.run(0, "plan --out plan.json"+chart)
	// A webhook that calls the release's Service appears as the revision is stored, and fails that one write.
	var once sync.Once
	surprising := s.Proxy(s.Config, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		failed := false
		if apiserver.IsWrite(r) && strings.HasSuffix(r.URL.Path, "/secrets") {
			once.Do(func() {
				s.Create(strings.Replace(s.documents[3], "resources: [configmaps]", "resources: [limitranges]", 1))
				failed = true
			})
		}
		if !failed {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusInternalServerError)
		_, _ = fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 500, "message": "failed calling webhook \"%s.guard.test\""}`, s.Name)
	})
	s.run(0, "apply --plan plan.json"+chart+" --kubeconfig "+s.Kubeconfig(surprising), "is new or has changed, and does not answer", "revision 1")
}
