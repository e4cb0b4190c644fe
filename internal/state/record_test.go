package state

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

func TestLargestRecordFitsOneSecret(t *testing.T) {
	rec := NewRecord("large")
	for i := range 50_000 {
		ref := object.NewRef(object.ConfigMap, fmt.Sprint("team-", i%100), fmt.Sprint("settings-", i))
		rec.Inventory[ref] = record.Entry{Ref: ref, Digest: checksum([]byte(ref.Name))[:16]}
	}
	failure := NewOutcome(record.Failed, strings.Repeat("é", 1<<20))
	for range 9 {
		rec.Add(record.Revision{Outcome: failure})
	}
	rec.Outcome, rec.LastFailure = failure, &failure
	data, err := encodeRecord(rec)
	if size := len(data[recordKey]) + len(data[inventoryKey]); err != nil || size > corev1.MaxSecretSize || !utf8.ValidString(failure.Message) {
		t.Fatalf("%d bytes: %v", size, err)
	}
	decoded, err := decodeRecord("large", &corev1.Secret{Data: data})
	if err != nil {
		t.Fatal(err)
	}
	if decoded.stored = nil; !reflect.DeepEqual(decoded, rec) {
		t.Error("the record came back changed")
	}
}

// TestFormat1 holds the stored text, so that a change to the types cannot change the format unnoticed.
func TestFormat1(t *testing.T) {
	const stored = `{"format":1,"name":"a","revisions":[{"number":2,"digest":"d","sources":["s"],"objects":3,"rollbackOf":1,` +
		`"outcome":{"status":"succeeded","time":"2026-01-02T03:04:05Z"},"content":{"sha256":"c","parts":1}}],"current":2,` +
		`"outcome":{"status":"failed","time":"2026-01-02T03:04:05Z","message":"m"},"tornDown":"begun","journal":{"sha256":"j","parts":1}}`
	inventory, _ := pack([]record.Entry{})
	rec, err := decodeRecord("a", &corev1.Secret{Data: map[string][]byte{recordKey: []byte(stored), inventoryKey: inventory}})
	if err != nil {
		t.Fatal(err)
	}
	if data, err := encodeRecord(rec); err != nil || string(data[recordKey]) != stored {
		t.Errorf("got %s (%v)", data[recordKey], err)
	}
}
