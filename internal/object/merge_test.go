package object_test

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/staged-installer/installer/internal/object"
)

func TestNotApplied(t *testing.T) {
	for _, test := range []struct {
		sent, reply string
		reported    bool
	}{
		{"false", "true", true},
		{"0", "1000", true},
		{"[a, b]", "[a]", true},
		{"[a]", "[b, a]", false},
		{"false", "null", false},
		{`""`, "default", false},
		{"1024Mi", "1Gi", false},
	} {
		var sent, reply object.Object
		if yaml.Unmarshal([]byte("field: "+test.sent), &sent.Object) != nil || yaml.Unmarshal([]byte("field: "+test.reply), &reply.Object) != nil {
			t.Fatal(test)
		}
		if got := object.NotApplied(&sent, &reply); slices.Contains(got, "field") != test.reported {
			t.Errorf("%s came back as %s, and the report is %v", test.sent, test.reply, got)
		}
	}
}
