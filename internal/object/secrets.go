package object

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Redacted stands in for a Secret's value.
const Redacted = "***"

// shortestSecret keeps values such as "true" or "1" from blanking ordinary words.
const shortestSecret = 6

// Redactor removes Secret values from text that others wrote: server errors, denials and pod logs.
type Redactor struct {
	mu     sync.Mutex
	values map[string]bool
}

// Learn remembers the values of o if it is a Secret.
func (r *Redactor) Learn(o *Object) {
	if KindOf(o) != Secret {
		return
	}
	for _, encoded := range StringMap(o.Object, "data") {
		r.LearnText(encoded)
		if plain, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			r.LearnText(string(plain))
		}
	}
}

// LearnText remembers one secret, also as it looks when quoted, in JSON, or cut into lines.
func (r *Redactor) LearnText(secret string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.values == nil {
		r.values = map[string]bool{}
	}
	quoted := strconv.Quote(secret)
	encoded, _ := json.Marshal(secret) // Any text can be encoded.
	for _, form := range append(strings.Split(secret, "\n"), quoted[1:len(quoted)-1], string(encoded[1:len(encoded)-1])) {
		if form = strings.TrimSpace(form); len(form) >= shortestSecret {
			r.values[form] = true
		}
	}
}

// Redact returns text without the remembered values.
func (r *Redactor) Redact(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var found []string
	for value := range r.values {
		if strings.Contains(text, value) {
			found = append(found, value)
		}
	}
	// Longest first, so that a value which holds another goes whole.
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	for _, value := range found {
		text = strings.ReplaceAll(text, value, Redacted)
	}
	return text
}
