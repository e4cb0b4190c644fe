package object

import (
	"regexp"
	"slices"
	"strings"
)

// Secrets are the texts of a release that are secret by their origin, wherever they show.
type Secrets struct {
	// Values come from a Secret or an encrypted file, are generated, or show in a Secret.
	Values []string `json:"values,omitempty"`
	// Fields are the whole texts of the fields outside Secrets that depend on those.
	Fields []string `json:"fields,omitempty"`
	// Untraced means that the chart does not render with other secrets, so that any field may depend on one.
	Untraced bool `json:"untraced,omitempty"`
}

// AreTraced reports whether the fields are known. S may be nil.
func (s *Secrets) AreTraced() bool { return s != nil && !s.Untraced }

// Public holds the texts that cannot be kept secret, since all output names objects by them.
type Public map[string]bool

// PublicTexts returns the kinds and names of the documents, some more names, and each run of words within a name.
func PublicTexts(documents []Document, names ...string) Public {
	public := Public{"": true}
	for _, document := range documents {
		o := document.Object
		public[o.GetKind()], public[o.GetAPIVersion()] = true, true
		names = append(names, o.GetName(), o.GetNamespace())
	}
	for _, name := range names {
		words := strings.Split(name, "-")
		for start := range words {
			for end := start + 1; end <= len(words); end++ {
				public[strings.Join(words[start:end], "-")] = true
			}
		}
	}
	return public
}

// Without returns those of the texts that are not public, sorted and each once.
func (p Public) Without(texts []string) []string {
	texts = slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return p[text] })
	slices.Sort(texts)
	return slices.Compact(texts)
}

var (
	ciphertext = regexp.MustCompile(`(^|: "?)ENC\[AES256_GCM,data:`)
	// These are the references of vals, which Helmfile uses, and of Argo CD's Vault plugin.
	secretReference = regexp.MustCompile(`^[^\n]*(\b(secret)?ref\+[a-z0-9]+://|<path:[^#<>\s]+#[^<>]+>)[^\n]*\n?$`)
)

// Unresolved says why a text only stands for a secret, and what to do, or returns "". A file that is stored whole may hold such texts.
func Unresolved(text string) string {
	switch {
	case ciphertext.MatchString(text) && !strings.Contains(strings.TrimSpace(text), "\n"):
		return "is still encrypted with SOPS; give the whole encrypted file as a file of values or as a manifest"
	case secretReference.MatchString(text):
		return "is another tool's reference to a secret, which would be applied as it is; resolve it first, as with vals eval, or use valuesFrom"
	}
	return ""
}

const secretWords = `(pass|pwd|token|secret|credential|key)`

var (
	printedInto = regexp.MustCompile(`^(data|binaryData)\b|\b(env|args|command|annotations|httpHeaders)\b|[cC]ontainers(\[[^\]]*\])?$`)
	secretName  = regexp.MustCompile(`(?i)` + secretWords + `[\w-]*(\]\.value|\[\d+\])?$`)
	secretFlag  = regexp.MustCompile(`(?i)^-[\w.-]*` + secretWords + `[\w-]*$`)
	secretLine  = regexp.MustCompile(`(?i)` + secretWords + `[\w-]*["']?(\s*[=:]| +\S)`)
)

// HoldsFreeText reports whether a field of a built-in kind is one into which charts print what they like.
func HoldsFreeText(path string) bool { return printedInto.MatchString(path) }

// LooksSecret reports whether a field's path, the argument before it, or its own text says that it holds a password or the like.
func LooksSecret(path, before, text string) bool {
	return secretName.MatchString(path) || secretFlag.MatchString(before) || secretLine.MatchString(text) || HoldsPassword(text)
}

// HoldsPassword reports whether a text has an address with a password in it.
func HoldsPassword(text string) bool { return passwordOfAddress.MatchString(text) }
