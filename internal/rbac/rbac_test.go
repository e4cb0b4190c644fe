package rbac

import (
	"fmt"
	"slices"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/render"
)

func TestRightsAreAsNarrowAsTheReleaseAllows(t *testing.T) {
	decoded, err := render.Decode("f", []byte(`[
		{apiVersion: v1, kind: ConfigMap, metadata: {name: c}},
		{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, roleRef: {kind: ClusterRole, name: view}},
		{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: mine}}]`))
	needs := NewNeeds("state")
	needs.Add(record.Release{Namespace: "apps", Documents: decoded.Documents}, false)
	objects, rolesErr := needs.Roles("state", "installer")
	if err != nil || rolesErr != nil {
		t.Fatal(err, rolesErr)
	}
	var got []string
	for _, o := range objects {
		role, _ := object.As[rbacv1.Role](o.Object)
		for _, rule := range role.Rules {
			if slices.Contains([]string{"configmaps", "secrets", "clusterroles", "pods"}, rule.Resources[0]) {
				got = append(got, fmt.Sprint(role.Namespace, rule.Resources, rule.Verbs, rule.ResourceNames))
			}
		}
	}
	const all = " [create delete get list patch update watch] []"
	want := []string{"[clusterroles]" + all, "[clusterroles] [escalate] [mine]", "apps[configmaps]" + all, "apps[pods] [list] []",
		"apps[clusterroles] [bind] [view]",
		"state[configmaps] [create delete get list update] []", "state[secrets]" + all}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestReaderGetsNoSecretsOfOthers(t *testing.T) {
	decoded, err := render.Decode("f", []byte(`[{apiVersion: v1, kind: Namespace, metadata: {name: own}},
		{apiVersion: v1, kind: Secret, metadata: {namespace: own, name: a}}, {apiVersion: v1, kind: Secret, metadata: {namespace: apps, name: b}},
		{apiVersion: v1, kind: Service, metadata: {namespace: own, name: a}, spec: {ports: [{port: 443}]}}]`))
	if err != nil {
		t.Fatal(err)
	}
	release, needs := record.Release{Documents: decoded.Documents}, NewNeeds("state")
	needs.Add(release, false)
	var got []string
	for g := range needs.ForReader([]record.Release{release}).grants {
		if g.resource == "secrets" || !isRead(g.verb) || g.resource == "services/proxy" || g.resource == "pods/portforward" {
			got = append(got, fmt.Sprint(g.verb, " ", g.resource, " ", g.namespace, "/", g.name))
		}
	}
	slices.Sort(got)
	if want := []string{"get secrets /a", "get secrets apps/", "get secrets state/", "list secrets apps/", "list secrets state/"}; !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
