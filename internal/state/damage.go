package state

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/record"
)

// Damage tells which parts of a release's state could not be read. The record holds the rest.
type Damage struct {
	// Revisions stands for all of record.json.
	Revisions bool
	Inventory bool
	Journal   bool
	// Content means that the blob of the effective revision must be stored again.
	Content bool
}

// Unreadable says what of a release's record is lost, or returns "".
func (d Damage) Unreadable() string {
	switch {
	case d.Revisions && d.Inventory:
		return "its list of revisions and its inventory cannot be read"
	case d.Revisions:
		return "its list of revisions cannot be read"
	case d.Inventory:
		return "its inventory cannot be read"
	case d.Journal:
		return "its journal cannot be read"
	}
	return ""
}

// decodeRecord keeps what can be read, since one damaged record must not stop the work on all releases.
func decodeRecord(name string, secret *corev1.Secret) (*Record, error) {
	var header struct {
		Format int `json:"format"`
	}
	// The format comes first, since a newer one may not fit the types below.
	if err := json.Unmarshal(secret.Data[recordKey], &header); err == nil && header.Format > record.Format {
		return nil, fmt.Errorf("%w, %d, and this installer reads up to %d; use a newer installer",
			ErrNewerFormat, header.Format, record.Format)
	}
	rec := NewRecord("")
	err := json.Unmarshal(secret.Data[recordKey], rec)
	if err != nil || rec.Name != name || (rec.Current != 0 && rec.Revision(rec.Current) == nil) {
		rec = NewRecord(name)
		rec.Damage.Revisions, rec.Outcome = true, NewOutcome(record.Failed, "the record is damaged")
	}
	var entries []record.Entry
	if unpack(secret.Data[inventoryKey], &entries) != nil {
		rec.Damage.Inventory, entries = true, nil
	}
	for _, entry := range entries {
		rec.Inventory[entry.Ref] = entry
	}
	rec.stored = secret
	return rec, nil
}

// Journal reads a record's journal. One that is damaged is noted in the record, and counts as empty.
func (s *Store) Journal(ctx context.Context, rec *Record) (record.Journal, error) {
	if rec.Journal == nil {
		return record.Journal{}, nil
	}
	journal, err := Get[record.Journal](ctx, s, rec.Name, *rec.Journal)
	if errors.Is(err, ErrDamaged) {
		rec.Journal, rec.Damage.Journal = nil, true
		return record.Journal{}, nil
	}
	return journal, err
}

// Salvage returns the contents of a release's revisions that can still be read, oldest first.
func (s *Store) Salvage(ctx context.Context, rec *Record) ([]record.Release, error) {
	list, err := cluster.Fetch(ctx, s.Client, func() (*corev1.SecretList, error) {
		return s.secrets().List(ctx, ofType(blobLabel))
	})
	if err != nil {
		return nil, fmt.Errorf("reading the revisions of release %s: %w", rec.Name, err)
	}
	list.Items = slices.DeleteFunc(list.Items, func(secret corev1.Secret) bool { return !isPartOf(rec.Name, secret.Name) })
	parts := map[string][]byte{}
	for _, secret := range list.Items {
		parts[secret.Name] = secret.Data[partKey]
	}
	// A rollback uses an old blob again, so its age only decides where the record cannot.
	number := func(secret corev1.Secret) (latest int) {
		for _, revision := range rec.Revisions {
			if partName(revision.Content, rec.Name, 0) == secret.Name {
				latest = revision.Number
			}
		}
		return latest
	}
	slices.SortStableFunc(list.Items, func(a, b corev1.Secret) int {
		return cmp.Or(number(a)-number(b), a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
	})
	var contents []record.Release
	for _, secret := range list.Items {
		var content record.Release
		// A journal decodes too, and has no documents.
		if unpack(joinParts(secret.Name, parts), &content) == nil && len(content.Documents) > 0 {
			contents = append(contents, content)
		}
	}
	return contents, nil
}
