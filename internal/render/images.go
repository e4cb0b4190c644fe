package render

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
)

// word matches a run of the characters that image names and URLs are made of.
var word = regexp.MustCompile(`[\w][\w./:@+-]*`)

// fullImage matches a name that can only be an image: it has a registry, and a tag or a digest.
var fullImage = regexp.MustCompile(`^` + registry + repository + `(?:` + tag + `(?:` + digest + `)?|` + digest + `)$`)

const (
	registry   = `[a-z0-9-]+(?:(?:\.[a-z0-9-]+)+(?::\d+)?|:\d+)`
	repository = `(?:/[a-z0-9._-]+)+`
	tag        = `:\w[\w.-]*`
	digest     = `@sha256:[0-9a-f]{64}`
)

// eachText replaces every text in which an object may name an image. Key is the field that holds the text.
func eachText(o *object.Object, replace func(key, text string) string) {
	if object.RefOf(o).Is(object.CRD, object.Secret) {
		return
	}
	var walk func(key string, value any) any
	walk = func(key string, value any) any {
		switch typed := value.(type) {
		case string:
			return replace(key, typed)
		case []any:
			for i, item := range typed {
				typed[i] = walk(key, item)
			}
		case map[string]any:
			for name, item := range typed {
				if !slices.Contains(neverImages, name) {
					typed[name] = walk(name, item)
				}
			}
		}
		return value
	}
	walk("", o.Object)
}

// neverImages also holds _example, which is documentation under a checksum.
var neverImages = []string{
	"apiVersion", "apiGroup", "apiGroups", "labels", "matchLabels", "selector", "binaryData", "_example",
}

func (l *Loaded) rewriteImages(rules []config.Image) error {
	if len(rules) == 0 {
		return nil
	}
	rules = slices.Clone(rules)
	for i, rule := range rules {
		rules[i].From, rules[i].To = strings.TrimSuffix(rule.From, "/"), strings.TrimSuffix(rule.To, "/")
	}
	slices.SortStableFunc(rules, func(a, b config.Image) int { return len(b.From) - len(a.From) })
	used := map[string]bool{}
	for _, document := range l.Documents {
		eachText(document.Object, func(key, text string) string {
			return word.ReplaceAllStringFunc(text, func(name string) string {
				return rewriteImage(name, key == "image" && name == text, rules, used)
			})
		})
	}
	var errs []error
	for _, rule := range rules {
		if !used[rule.From] {
			errs = append(errs, fmt.Errorf("%s: images: no image starts with %s; see installer images",
				rule.Place, rule.From))
		}
	}
	return errors.Join(errs...)
}

// rewriteImage applies the first rule that matches whole path segments. Only in an image field is
// a name without a registry known to be an image, and then it is Docker Hub's.
func rewriteImage(name string, inImageField bool, rules []config.Image, used map[string]bool) string {
	forms := []string{name}
	switch {
	case hasRegistry(name):
	case !inImageField:
		return name
	case strings.Contains(name, "/"):
		forms = append(forms, "docker.io/"+name)
	default:
		forms = append(forms, "docker.io/library/"+name)
	}
	for _, rule := range rules {
		for _, form := range forms {
			rest, found := strings.CutPrefix(form, rule.From)
			isTag := strings.HasPrefix(rest, ":") && !strings.Contains(rest, "/") &&
				(inImageField || strings.Contains(rule.From, "/"))
			if found && (rest == "" || rest[0] == '/' || rest[0] == '@' || isTag) {
				used[rule.From] = true
				return rule.To + rest
			}
		}
	}
	return name
}

func hasRegistry(name string) bool {
	host, _, hasPath := strings.Cut(name, "/")
	if !hasPath {
		return strings.Contains(host, ".") && !strings.ContainsAny(host, ":@")
	}
	return strings.ContainsAny(host, ".:") || host == "localhost"
}

// Images lists the images that documents name, also those in arguments, variables and ConfigMaps.
func Images(documents []object.Document) []string {
	images := map[string]bool{}
	for _, document := range documents {
		for _, container := range object.Containers(document.Object) {
			images[object.String(container, "image")] = true
		}
		eachText(document.Object, func(key, text string) string {
			for line := range strings.Lines(text) {
				if strings.HasPrefix(strings.TrimSpace(line), "#") {
					continue
				}
				for _, name := range word.FindAllString(line, -1) {
					if fullImage.MatchString(name) || (key == "image" && name == text) {
						images[name] = true
					}
				}
			}
			return text
		})
	}
	delete(images, "")
	return slices.Sorted(maps.Keys(images))
}
