package sequences

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"strings"
	"text/template"
)

// accountsTemplate is the part of the chart that generates a password for each user and tenant.
//
//go:embed testdata/accounts.yaml
var accountsTemplate string

var (
	adminSecret = ref{secretKind, "admin"}
	annsSecret  = ref{secretKind, "user-ann"}
)

// printings are the ways in which the chart prints those passwords. They hold for a whole sequence,
// so no change of the accounts looks like a renaming.
var printings = []setting{
	{name: "userSecrets", choices: []string{"none", "shipped"}},
	{name: "userFile", choices: []string{"none", "shipped"}},
	{name: "tenantSecrets", choices: []string{"none", "shipped"}},
	{name: "disguise", choices: []string{"none", "lower", "sha256sum"}},
}

// givenPasswords have characters that change in a URL.
var givenPasswords = []string{"Kq7+marked/Zx41@one", "Wd2+marked/Hy85@two"}

// admin is a password that is generated if it is left out.
var admin = setting{"admin", 3, append([]string{""}, givenPasswords...)}

// A roster is a list in the values. It starts with the first two of its names.
type roster struct {
	name  string
	names []string
}

var (
	// One name starts with another, as a match by prefix would mix them up.
	users   = roster{"users", []string{"ann", "bob", "anna", "cyd", "dee"}}
	tenants = roster{"tenants", []string{"east", "west", "north", "south"}}
	rosters = []roster{users, tenants}
)

// asList writes a list as --set takes it.
func asList(names []string) string { return "{" + strings.Join(names, ",") + "}" }

func (v values) list(r roster) []string { return strings.Split(strings.Trim(v[r.name], "{}"), ",") }

// typed returns the values as a template gets them.
func (v values) typed() map[string]any {
	typed := map[string]any{}
	for name, value := range v {
		typed[name] = value
	}
	for _, r := range rosters {
		typed[r.name] = v.list(r)
	}
	return typed
}

func tenantNamespace(tenant string) string { return homeNamespace + "-" + tenant }

func tenantNamespaces() (namespaces []string) {
	for _, tenant := range tenants.names {
		namespaces = append(namespaces, tenantNamespace(tenant))
	}
	return namespaces
}

// renderAccounts does what another tool would. That reads the admin's password back, so the Secret and the ConfigMap agree.
func (w *world) renderAccounts() string {
	live := w.readPasswords()[placeOf(adminSecret, "password")]
	return w.renderTemplate(accountsTemplate, w.values, template.FuncMap{
		"randAlphaNum": func(length int) string { return rand.Text()[:length] },
		"default":      func(drawn, given string) string { return cmp.Or(live, given, drawn) },
		"lower":        strings.ToLower,
		"b64enc":       base64Of,
		"sha256sum":    sha256Of,
	})
}

func base64Of(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
func sha256Of(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
