package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/staged-installer/installer/internal/object"
)

// Digest identifies a release's content, whatever the order and the files of its objects.
func Digest(desired []Desired) string {
	var parts []string
	for _, d := range desired {
		if !d.Implied && !isLaterHook(d.Object) {
			parts = append(parts, d.shippedDigest)
		}
	}
	return digestOf(parts)
}

func digestOf(parts []string) string {
	slices.Sort(parts)
	hash := sha256.New()
	for _, part := range parts {
		hash.Write([]byte(part + "\n"))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// RulesDigest identifies what a release says beyond its objects, or is "" if that is nothing.
// A change makes a new revision, but is no reason to replace anything.
func RulesDigest(release Release) string {
	var parts []string
	for _, document := range release.Documents {
		if rules, _ := json.Marshal(document.Rules); string(rules) != "{}" {
			parts = append(parts, object.RefOf(document.Object).String()+string(rules))
		}
		if isLaterHook(document.Object) {
			parts = append(parts, object.Digest(document.Object))
		}
	}
	if release.Chart != nil {
		parts = append(parts, release.Chart.Inputs)
	}
	for _, check := range release.Checks {
		parts = append(parts, object.Digest(check.Object)+strconv.FormatBool(check.Denied))
	}
	if parts = append(parts, release.DependsOn...); len(parts) == 0 {
		return ""
	}
	return digestOf(parts)
}
