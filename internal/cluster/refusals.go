package cluster

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// The API server gives much of a refusal's meaning only in words. They are read here, and nowhere else.
var (
	allocatedValue = regexp.MustCompile(`Invalid value: (?:\[\]string\{|\[)?"?([^\s"]+?)"?[\]}]?: .*?already allocated`)
	conflict       = regexp.MustCompile(`(?i)already (marked|defined|exists|in use|used|taken|claimed)|conflicts? with`)
	word           = regexp.MustCompile(`[^\s"'/,]+`)
	// immutable has the ways in which Kubernetes' own validation says that a field cannot change.
	immutable = regexp.MustCompile(`(?i)\bimmutable\b|may not (change|be changed|be updated)|cannot change|` +
		`updates to .* forbidden|can ?not be modified|must not update from|previous value|can ?not be less than status.capacity`)
	// quoted finds the values in a refusal, which are users' text.
	quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// RefusalOf returns what a planner can learn from the server's reply to a write. It is nil if that is no refusal of the content.
func RefusalOf(err error) *plan.Refusal {
	if err == nil || webhook.Unanswered(err) != "" || LacksRight(err) {
		return nil
	}
	refusal := &plan.Refusal{Err: err, Immutable: immutableField(err), OverQuota: Mentions(err, "exceeded quota")}
	if match := allocatedValue.FindStringSubmatch(err.Error()); match != nil {
		refusal.Taken = match[1]
	}
	if conflict.MatchString(err.Error()) {
		refusal.ConflictWords = word.FindAllString(strings.TrimSuffix(err.Error(), "."), -1)
	}
	return refusal
}

// immutableField returns a field that the server's own validation says cannot change, or "".
// A policy's refusal is called invalid too, and may hold any words, but it names no field.
func immutableField(err error) string {
	status, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus || !IsInvalid(err) || IsPolicyDenial(err) || status.ErrStatus.Details == nil {
		return ""
	}
	for _, cause := range status.ErrStatus.Details.Causes {
		if cause.Field != "" && immutable.MatchString(quoted.ReplaceAllString(cause.Message, "")) {
			return cause.Field
		}
	}
	return ""
}

// IsImmutable reports whether a write was refused because a field cannot change. Nothing else may lead to a re-create.
func IsImmutable(err error) bool { return immutableField(err) != "" }

// NamesConflictWith reports whether a refusal is about a conflict with the object of that name.
func NamesConflictWith(err error, name string) bool {
	refusal := RefusalOf(err)
	return refusal != nil && slices.Contains(refusal.ConflictWords, name)
}

// policyDenial matches both sorts: the refusal by a mutating policy starts with a bare "policy".
var policyDenial = regexp.MustCompile(`ValidatingAdmissionPolicy|[Pp]olicy ['"][^'"]+['"] (with binding ['"][^'"]+['"] )?denied request`)

// IsPolicyDenial reports whether an admission policy refused a request. The server calls that invalid too.
func IsPolicyDenial(err error) bool { return err != nil && policyDenial.MatchString(err.Error()) }

// IsInvalid reports whether the server refused an object's content. A field that the schema lacks comes as a 500.
func IsInvalid(err error) bool {
	return webhook.DeniedBy(err) == "" &&
		(apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || Mentions(err, "failed to create typed patch object"))
}

// LacksRight reports whether the user may not make a request at all, as against one that admission refused.
func LacksRight(err error) bool {
	return apierrors.IsForbidden(err) && webhook.DeniedBy(err) == "" &&
		((Mentions(err, " cannot ") && Mentions(err, ` resource "`)) || Mentions(err, "attempting to grant RBAC", "must have cluster-admin"))
}

// IsAllocated reports whether a request was refused for a port, an address or a quota that other objects use.
func IsAllocated(err error) bool { return Mentions(err, "already allocated", "exceeded quota") }

// IsTooLarge reports whether an object is over a size limit. Those of etcd come as a 500.
func IsTooLarge(err error) bool {
	return apierrors.IsRequestEntityTooLargeError(err) || Mentions(err, "request is too large", "message larger than max")
}

// IsConversionFailure reports whether a kind's conversion webhook failed.
func IsConversionFailure(err error) bool { return Mentions(err, "conversion webhook for") }

// Mentions reports whether the text of an error, which may be nil, holds one of the texts.
func Mentions(err error, texts ...string) bool {
	return err != nil && slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(err.Error(), text) })
}

// UnlessForbidden passes over the refusal of a read that the caller can do without.
func UnlessForbidden(err error) error {
	if LacksRight(err) {
		return nil
	}
	return err
}
