package sequences

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// fileKey is the key of each file that has a line for each user.
const fileKey = "users.txt"

// place is where one password belongs. Its namespace has NAME in it, and only a line of a file has a user.
type place struct{ namespace, secret, key, user string }

func placeOf(r ref, key string) place { return place{homeNamespace, r.name, key, ""} }

// String is as --regenerate takes it.
func (p place) String() string {
	return strings.TrimSuffix("Secret/"+p.namespace+"/"+p.secret+":"+p.key+":"+p.user, ":")
}

// covers reports whether the other is this place, or a line of this file.
func (p place) covers(other place) bool {
	if p.user == "" {
		other.user = ""
	}
	return p == other
}

// atHome returns the place that this would be, had the release not been installed in the other namespace.
func (p place) atHome() place {
	if p.namespace == otherNamespace {
		p.namespace = homeNamespace
	}
	return p
}

func (p place) isAdmins() bool { return p.secret == adminSecret.name }

// places lists the passwords that the chart has with these values.
func (v values) places() (places []place) {
	add := func(shipped bool, p place) {
		if shipped {
			places = append(places, p)
		}
	}
	for _, user := range v.list(users) {
		add(v["userFile"] == "shipped", place{homeNamespace, "logins", fileKey, user})
		add(v["userSecrets"] == "shipped", place{homeNamespace, "user-" + user, "password", ""})
		add(v["disguise"] == "lower", place{homeNamespace, "tokens", user, ""})
		add(v["disguise"] == "sha256sum", place{homeNamespace, "digests", fileKey, user})
	}
	for _, tenant := range v.list(tenants) {
		add(v["tenantSecrets"] == "shipped", place{tenantNamespace(tenant), "tenant", "password", ""})
	}
	add(v["secret"] != "none", placeOf(secret, "password"))
	return append(places, placeOf(adminSecret, "password"))
}

// regenerate does nothing unless the next apply generates a value for that place.
func regenerate(target place) step {
	return func(w *world) {
		isGiven := target.isAdmins() && w.values[admin.name] != ""
		if w.form != manifest && !isGiven && slices.ContainsFunc(w.values.places(), target.covers) {
			w.next.regenerate = target
		}
	}
}

type passwords map[place]string

// places is sorted, so that a sequence always shows the same fault.
func (all passwords) places() []place {
	return slices.SortedFunc(maps.Keys(all), func(a, b place) int { return strings.Compare(a.String(), b.String()) })
}

// readPasswords returns those that are in the cluster. A manifest generates none.
func (w *world) readPasswords() passwords {
	live := passwords{}
	if w.form == manifest {
		return live
	}
	for _, namespace := range append(tenantNamespaces(), homeNamespace, otherNamespace) {
		for _, o := range w.list(namespace, secretKind) {
			data, _, _ := unstructured.NestedStringMap(o.Object, "data")
			for key, encoded := range data {
				text, err := base64.StdEncoding.DecodeString(encoded)
				w.Check(err)
				live.add(place{namespace, o.GetName(), key, ""}, string(text))
			}
		}
	}
	return live
}

func (all passwords) add(p place, text string) {
	switch {
	case p.key == fileKey:
		for _, line := range strings.Fields(text) {
			user, password, _ := strings.Cut(line, ":")
			all[place{p.namespace, p.secret, p.key, user}] = password
		}
	case p.key == "password", slices.Contains(users.names, p.key):
		all[p] = text
	}
}
