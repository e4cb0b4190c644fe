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
	// names are those of releases and objects.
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

// LearnNames remembers what the output calls a release and its objects. A user name such as "redis" is often a part of those.
func (r *Redactor) LearnNames(names ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.names == nil {
		r.names = map[string]bool{}
	}
	for _, name := range names {
		r.names[name] = true
	}
}

// knows reports whether this redactor, or that of a pass, has a text in one of its sets.
func (r *Redactor) knows(text string, set func(*Redactor) map[string]bool) (found bool) {
	r.each(func(known *Redactor) { found = found || set(known)[text] })
	return found
}

// Mask returns what may be shown of a field: nothing if it depends on a secret, and else its text without the secrets.
func (r *Redactor) Mask(field string) string {
	if r.knows(field, func(known *Redactor) map[string]bool { return known.whole }) {
		return Redacted
	}
	return r.blank(field, func(m mention) bool { return m.isValue() || (!m.isInLongerName() && !m.isTrivial()) })
}

// Redact returns a message, in which others may have their say, without the secrets.
func (r *Redactor) Redact(text string) string {
	return r.blank(text, func(m mention) bool {
		switch {
		case m.isValue():
			return true
		case m.isInLongerName(), m.name != "" && !m.isInDenial(), m.isBoolean():
			return false
		}
		return m.isInDenial() || (!m.isCommonplace() && (m.isInQuotation() || !m.isJoined()))
	})
}

// RedactOwn is for commands and configs that the installer has written, whose values are masked already and whose other words must stay.
func (r *Redactor) RedactOwn(text string) string {
	return r.blank(text, mention.isValue)
}

// RedactChart is for a chart's notes and errors, which may print any value. It also blanks each short secret of three or more bytes that stands as a word.
func (r *Redactor) RedactChart(text string) string {
	return r.blank(r.Redact(text), func(m mention) bool { return len(m.secret) > 2 })
}

// RedactLog blanks every short secret that stands as a word of its own.
func (r *Redactor) RedactLog(text string) string {
	return r.blank(text, func(mention) bool { return true })
}

// blank removes the secrets that no text holds by chance, and asks about each other one that stands as a word.
func (r *Redactor) blank(text string, goes func(mention) bool) string {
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
		names := r.namesWith(secret)
		part, after, occurs := strings.Cut(text, secret)
		for ; occurs; part, after, occurs = strings.Cut(after, secret) {
			m, shown := mention{text[:len(text)-len(after)-len(secret)], secret, after, ""}, secret
			if m.name = m.nameAmong(names); (isDistinctive(secret) && m.name == "") || (m.isWord() && goes(m)) {
				shown = Redacted
			}
			blanked.WriteString(part + shown)
		}
		text = blanked.String() + part
	}
	return text
}

func (r *Redactor) namesWith(secret string) (names []string) {
	r.each(func(known *Redactor) {
		for name := range known.names {
			if strings.Contains(name, secret) {
				names = append(names, name)
			}
		}
	})
	return names
}
