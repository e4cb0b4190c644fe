package check

import (
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

func TestReaderIsToldOnceOfAllWebhooks(t *testing.T) {
	noProbe := webhook.Answer{Proof: webhook.Unverified, Detail: webhook.NeedsProxy}
	forbidden := noProbe
	forbidden.Unprobed = true
	a := &facts.Facts{}
	a.Snapshot.Answers = map[webhook.ID]webhook.Answer{
		{Name: "a"}: forbidden, {Configuration: object.Ref{Name: "other"}, Name: "a"}: forbidden, {Name: "b"}: noProbe,
	}
	if findings := unverified(a).WithUnprobed(a); len(findings) != 1 || !strings.HasSuffix(findings[0].Message, "to answer: a, b") {
		t.Errorf("got %v", findings)
	}
}
