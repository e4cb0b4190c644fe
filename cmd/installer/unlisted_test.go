package main_test

import (
	"strings"
	"testing"
)

func TestCommentNamesAReleaseThatLeavesTheConfig(t *testing.T) {
	r := withConfigMaps(t, "unlisted", "a", "b")
	const head = "apiVersion: staged-installer/v1\nkind: Installation\nreleases:\n- {name: NAME, sources: [{ref: a.yaml}]}\n"
	r.Write("before.yaml", r.Expand(head+"- {name: dropped, sources: [{ref: b.yaml}]}"))
	r.Write("after.yaml", r.Expand(head))
	r.Exits(0, "apply -c before.yaml")
	if comment := r.Exits(0, "plan -c after.yaml -o markdown"); !strings.Contains(comment, "`dropped`: not in the config") {
		t.Errorf("the comment is:\n%s", comment)
	}
}
