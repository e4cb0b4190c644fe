package facts

import (
	"encoding/json"
	"strconv"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// Digest identifies a release's content, whatever the order and the files of its objects.
func Digest(desired []Desired) string {
	var parts []string
	for _, d := range desired {
		if !d.Implied && !object.IsLaterHook(d.Object) {
			parts = append(parts, d.shippedDigest)
		}
	}
	return object.DigestOfAll(parts)
}

// RulesDigest identifies what a release says beyond its objects, or is "" if that is nothing.
// A change makes a new revision, but is no reason to replace anything.
func RulesDigest(release record.Release) string {
	var parts []string
	for _, document := range release.Documents {
		if rules, _ := json.Marshal(document.Rules); string(rules) != "{}" {
			parts = append(parts, object.RefOf(document.Object).String()+string(rules))
		}
		if object.IsLaterHook(document.Object) {
			parts = append(parts, object.Digest(document.Object))
		}
	}
	if release.Chart != nil {
		parts = append(parts, release.Chart.Inputs)
	}
	for _, check := range release.Checks {
		parts = append(parts, object.Digest(check.Object)+strconv.FormatBool(check.Denied))
	}
	parts = append(parts, release.DependsOn...)
	if len(parts) == 0 {
		return ""
	}
	return object.DigestOfAll(parts)
}

// ignoredDigest makes a change of the ignored fields count as one of the object. A write claims their
// live values, so ownership shows no drift once they are no longer ignored. A Job must not run again for that.
func (d Desired) ignoredDigest() string {
	if len(d.Rules.Ignored) == 0 || d.Ref.Is(object.Job) {
		return ""
	}
	paths := make([]string, len(d.Rules.Ignored))
	for i, pointer := range d.Rules.Ignored {
		paths[i] = string(pointer)
	}
	return "-" + object.DigestOfAll(paths)[:8]
}
