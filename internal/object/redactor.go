package object

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Redacted stands in for a secret.
const Redacted = "***"

// shortestSecret is the length from which a secret is blanked wherever it occurs. A shorter one would blank parts of ordinary words.
const shortestSecret = 6

// Redactor removes secrets from fields, and from text that others wrote: server errors, denials and pod logs.
type Redactor struct {
	mu sync.Mutex
	// texts are blanked within a text, and whole are the fields that are masked.
	texts, whole map[string]bool
	// names are the short names of releases and objects.
	names map[string]bool
	// passes holds what the last two passes of each release have learnt.
	passes map[string][2]*Redactor
}

// NextPass returns where a pass of a daemon learns its secrets. They are known here until the release's next pass but one.
func (r *Redactor) NextPass(release string) *Redactor {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.passes == nil {
		r.passes = map[string][2]*Redactor{}
	}
	r.passes[release] = [2]*Redactor{{}, r.passes[release][0]}
	return r.passes[release][0]
}

// Learn remembers the values of o if it is a Secret.
func (r *Redactor) Learn(o *Object) {
	if KindOf(o) != Secret {
		return
	}
	for _, encoded := range StringMap(o.Object, "data") {
		if plain, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			r.LearnText(string(plain))
		}
	}
}

// LearnSecrets remembers those of a release, which may be nil.
func (r *Redactor) LearnSecrets(secrets *Secrets) {
	if secrets == nil {
		return
	}
	for _, value := range secrets.Values {
		r.LearnText(value)
	}
	for _, field := range secrets.Fields {
		if len(field) >= shortestSecret {
			r.remember(quotedForms(field), nil)
		}
	}
	r.remember(nil, slices.Concat(secrets.Values, secrets.Fields))
}

var passwordOfAddress = regexp.MustCompile(`://[^:/@\s]*:([^@\s]+)@`)

// LearnText remembers one secret, also as it looks when quoted, encoded or cut into lines.
func (r *Redactor) LearnText(secret string) {
	forms := slices.Concat(quotedForms(secret), strings.Split(secret, "\n"))
	forms = append(forms, base64.StdEncoding.EncodeToString([]byte(secret)), url.QueryEscape(secret))
	for _, match := range passwordOfAddress.FindAllStringSubmatch(secret, -1) {
		forms = append(forms, match[1])
	}
	// A short line of a file, such as a brace, is no secret by itself.
	isFile := strings.Contains(strings.TrimSpace(secret), "\n")
	r.remember(slices.DeleteFunc(forms, func(form string) bool { return isFile && len(strings.TrimSpace(form)) < shortestSecret }), nil)
}

func quotedForms(text string) []string {
	quoted := strconv.Quote(text)
	encoded, _ := json.Marshal(text) // Any text can be encoded.
	return []string{text, quoted[1 : len(quoted)-1], string(encoded[1 : len(encoded)-1])}
}

func (r *Redactor) remember(texts, whole []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.texts == nil {
		r.texts, r.whole = map[string]bool{}, map[string]bool{}
	}
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" {
			r.texts[text] = true
		}
	}
	for _, text := range whole {
		r.whole[text] = true
	}
}

// each visits this redactor and those of the passes, each under its lock.
func (r *Redactor) each(visit func(*Redactor)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	visit(r)
	for _, passes := range r.passes {
		for _, pass := range passes {
			if pass != nil {
				pass.each(visit)
			}
		}
	}
}

// Mask returns what may be shown of a field: nothing if it depends on a secret, and else its text as Redact leaves it.
func (r *Redactor) Mask(field string) string {
	isSecret := false
	r.each(func(known *Redactor) { isSecret = isSecret || known.whole[field] })
	if isSecret {
		return Redacted
	}
	return r.Redact(field)
}

var (
	// commonplace is what any message may hold by chance: a switch, a count or a letter.
	commonplace = regexp.MustCompile(`(?i)^(true|false|yes|no|on|off|\d{1,3}|.)$`)
	// A name's parts are joined by these signs, as in Secret/team/db-user.
	nameBefore, nameAfter = regexp.MustCompile(`[A-Za-z0-9][-./]$`), regexp.MustCompile(`^[-./][A-Za-z0-9]`)
)

// Redact returns a message without the secrets. Within a denial or quotes, a short one goes wherever it is a word.
// Elsewhere it stays if it is commonplace, a part of a name, or what the output calls an object by.
func (r *Redactor) Redact(text string) string {
	return r.blank(text, func(secret, before, after string) bool {
		isQuoted := strings.ContainsAny(last(before, 1), `"'`) && last(before, 1) == first(after, 1)
		switch {
		case secret == "true", secret == "false":
			return false
		case isQuoted:
			return true
		case r.isName(secret):
			return false
		case strings.Contains(before, "denied the request"), strings.Contains(before, "denied request"):
			return true
		}
		return !commonplace.MatchString(secret) && !nameBefore.MatchString(last(before, 2)) && !nameAfter.MatchString(first(after, 2))
	})
}

func first(text string, n int) string { return text[:min(len(text), n)] }

func last(text string, n int) string { return text[max(len(text)-n, 0):] }

// LearnNames remembers what the output calls a release and its objects by. A user name such as "redis" is often the namespace too.
func (r *Redactor) LearnNames(names ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.names == nil {
		r.names = map[string]bool{}
	}
	for _, name := range names {
		if len(name) < shortestSecret {
			r.names[name] = true
		}
	}
}

func (r *Redactor) isName(text string) (is bool) {
	r.each(func(known *Redactor) { is = is || known.names[text] })
	return is
}

// RedactLog blanks every short secret that stands as a word of its own.
func (r *Redactor) RedactLog(text string) string {
	return r.blank(text, func(_, _, _ string) bool { return true })
}

// blank asks about each short secret that is not a part of a word, with the text before and after it.
func (r *Redactor) blank(text string, goes func(secret, before, after string) bool) string {
	var found []string
	r.each(func(known *Redactor) {
		for secret := range known.texts {
			if strings.Contains(text, secret) {
				found = append(found, secret)
			}
		}
	})
	// Longest first, so that a secret which holds another goes whole.
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	for _, secret := range found {
		if len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, Redacted)
			continue
		}
		var blanked strings.Builder
		for rest := text; ; {
			part, after, found := strings.Cut(rest, secret)
			if blanked.WriteString(part); !found {
				break
			}
			before, shown := text[:len(text)-len(after)-len(secret)], secret
			if !inWord.MatchString(last(before, 1)+first(after, 1)) && goes(secret, before, after) {
				shown = Redacted
			}
			blanked.WriteString(shown)
			rest = after
		}
		text = blanked.String()
	}
	return text
}

var inWord = regexp.MustCompile(`[A-Za-z0-9]`)
