package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/ssa/jsondiff"

	"github.com/staged-installer/installer/internal/config"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// customise applies the overrides. Patches come first, so that the others also reach what a patch adds.
func (l *Loaded) customise(release config.Release) error {
	var errs []error
	for _, patch := range release.Patches {
		errs = append(errs, l.patch(patch, release.Namespace))
	}
	errs = append(errs, l.rewriteImages(release.Images), l.setConfigMaps(release), l.disableWebhooks(release))
	for _, ignore := range release.Ignore {
		errs = append(errs, l.ignore(ignore, release.Namespace))
	}
	for _, check := range release.Verify {
		errs = append(errs, l.addCheck(check, release.Namespace))
	}
	return errors.Join(errs...)
}

// blame puts an override first in a document's origin, since a published file is less likely to be wrong.
func blame(document *object.Document, override config.Place) {
	if place := override.String(); place != "" && !strings.HasPrefix(document.Origin, place+",") {
		document.Origin = place + ", which changes " + document.Origin
	}
}

// namespaceOf returns the namespace that a document will be in, as far as that is known without a cluster.
func namespaceOf(o *object.Object, fallback string) string {
	if object.RefOf(o).IsBuiltInClusterScoped() {
		return ""
	}
	return cmp.Or(o.GetNamespace(), fallback)
}

// eachTarget visits the documents that a target selects. To select none is an error.
func (l *Loaded) eachTarget(
	target config.Target, place config.Place, namespace string, visit func(*object.Document) error,
) error {
	selector, err := jsondiff.NewSelectorRegex(new(jsondiff.Selector(target)))
	if err != nil {
		return fmt.Errorf("%s: target: %w", place, err)
	}
	found := false
	var sameKind []string
	for i, document := range l.Documents {
		o, kind := document.Object, document.Object.GroupVersionKind()
		if !selector.MatchGVK(kind.Group, kind.Version, kind.Kind) {
			continue
		}
		sameKind = append(sameKind, o.GetName())
		if selector.MatchName(o.GetName()) && selector.MatchNamespace(namespaceOf(o, namespace)) &&
			selector.MatchLabelSelector(o.GetLabels()) && selector.MatchAnnotationSelector(o.GetAnnotations()) {
			found = true
			if err := visit(&l.Documents[i]); err != nil {
				return fmt.Errorf("%s: %s: %w", place, object.RefOf(o), err)
			}
		}
	}
	if !found {
		return fmt.Errorf("%s: the target matches no object of the release%s", place, nearest(target.Name, sameKind))
	}
	return nil
}

func nearest(name string, choices []string) string {
	if name == "" || len(choices) == 0 || slices.Contains(choices, name) {
		return "; correct it or remove it"
	}
	return fmt.Sprintf("; the nearest name is %q", config.Nearest(name, choices))
}

func (l *Loaded) setConfigMaps(release config.Release) error {
	byName := map[string]*object.Document{}
	for i, document := range l.Documents {
		if o := document.Object; object.KindOf(o) == object.ConfigMap {
			byName[namespaceOf(o, release.Namespace)+"/"+o.GetName()] = &l.Documents[i]
			l.Documents[i].Rules.RevertEdits = release.ConfigEdits == "revert"
		}
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(release.ConfigMaps)) {
		document := cmp.Or(byName[name], byName[release.Namespace+"/"+name])
		place := cmp.Or(release.ConfigMapPlaces[name], release.Place)
		if document == nil {
			errs = append(errs, fmt.Errorf("%s: configMaps: the release has no ConfigMap %s%s",
				place, name, nearest(name, slices.Collect(maps.Keys(byName)))))
			continue
		}
		blame(document, place)
		values := release.ConfigMaps[name]
		for _, key := range slices.Sorted(maps.Keys(values)) {
			document.Rules.Pinned = append(document.Rules.Pinned, key)
			object.Remove(document.Object.Object, "binaryData", key)
			if values[key] == nil {
				object.Remove(document.Object.Object, "data", key)
			} else {
				object.Set(document.Object.Object, *values[key], "data", key)
			}
		}
	}
	return errors.Join(errs...)
}

// disableWebhooks keeps each object, since the pod that looks after it would log errors without it.
func (l *Loaded) disableWebhooks(release config.Release) error {
	var shipped []string
	for _, document := range l.Documents {
		if !object.RefOf(document.Object).IsWebhookConfiguration() {
			continue
		}
		for _, entry := range object.Maps(document.Object.Object, "webhooks") {
			name := object.String(entry, "name")
			// A gate in an export belongs to the cluster that it came from.
			webhook.SetCondition(entry, webhook.Name, "")
			if shipped = append(shipped, name); slices.Contains(release.DisableWebhooks, name) {
				webhook.SetCondition(entry, webhook.DisabledName, "false")
			}
		}
	}
	var errs []error
	for _, name := range release.DisableWebhooks {
		if !slices.Contains(shipped, name) {
			errs = append(errs, fmt.Errorf("%s: disableWebhooks: the release ships no webhook %s%s",
				release.PlaceOf("disableWebhooks"), name, nearest(name, shipped)))
		}
	}
	return errors.Join(errs...)
}

func (l *Loaded) ignore(ignore config.Ignore, namespace string) error {
	return l.eachTarget(*ignore.Target, ignore.Place, namespace, func(document *object.Document) error {
		for _, path := range ignore.Paths {
			document.Rules.Ignored = append(document.Rules.Ignored, object.Pointer(path))
		}
		return nil
	})
}

func (l *Loaded) addCheck(check config.Check, namespace string) error {
	if check.Target != nil {
		return l.eachTarget(*check.Target, check.Place, namespace, func(document *object.Document) error {
			document.Rules.Filled = append(document.Rules.Filled, object.Pointer(check.Path))
			return nil
		})
	}
	decoded, err := chunk{file: check.Place.File, line: 1}.decodeNode(&check.Object)
	for _, document := range decoded.Documents {
		l.Checks = append(l.Checks, object.Check{Document: document, Denied: check.Expect == "denied"})
	}
	if err == nil && len(decoded.Documents) == 0 {
		return fmt.Errorf("%s: the check has no object", check.Place)
	}
	return err
}

// keepPlain lets an adoption tell what the user has asked for. It compares no CRD, and those are most of the bytes.
func (l *Loaded) keepPlain(release config.Release) {
	overrides := len(release.Patches)+len(release.Images) > 0 || release.HighAvailability != nil
	for n, document := range l.Documents {
		if overrides && object.KindOf(document.Object) != object.CRD {
			l.Documents[n].Plain = document.Object.DeepCopy()
		}
	}
}
