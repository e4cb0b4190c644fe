package state

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// State objects have labels of their own: a webhook may select the release's labels in every namespace.
const (
	recordLabel = "staged-installer/record"
	blobLabel   = "staged-installer/blob"

	recordKey    = "record.json"
	inventoryKey = "inventory.json.gz"
	// maxInventory leaves room for the rest of a record in one Secret.
	maxInventory = 900 << 10
)

// ErrNewerFormat means that a newer installer wrote the record.
var ErrNewerFormat = errors.New("the record has a newer format")

// ErrChanged means that someone else wrote the record since it was read.
var ErrChanged = errors.New("the record was changed by another run")

// Store reads and writes the state in one namespace.
type Store struct {
	Client    *cluster.Client
	Namespace string
	// Manager is the field manager of writes, so that an exemption covers them.
	Manager string
	// Write runs each write, with retries.
	Write func(context.Context, func() error) error
}

// NewStore returns a store whose writes are simply retried.
func NewStore(client *cluster.Client, namespace, manager string) *Store {
	return &Store{Client: client, Namespace: namespace, Manager: manager, Write: client.Retry}
}

// ObjectName returns the name of a release's record and of its Lease.
func ObjectName(release string) string { return "staged-installer." + release }

func (s *Store) secrets() corev1client.SecretInterface {
	return s.Client.Typed.CoreV1().Secrets(s.Namespace)
}

// Records returns the records of all releases, damaged ones included.
func (s *Store) Records(ctx context.Context) (map[string]*Record, error) {
	shared, err := cluster.Shared(ctx, s.Client, "records "+s.Namespace, func() (map[string]*Record, error) { return s.readRecords(ctx) })
	if err != nil {
		return nil, err
	}
	records := map[string]*Record{}
	for name, rec := range shared {
		records[name] = rec.clone()
	}
	return records, nil
}

func (s *Store) readRecords(ctx context.Context) (map[string]*Record, error) {
	list, err := cluster.Fetch(ctx, s.Client, func() (*corev1.SecretList, error) {
		return s.secrets().List(ctx, ofType(recordLabel))
	})
	if err != nil {
		return nil, fmt.Errorf("reading the records in namespace %s: %w", s.Namespace, err)
	}
	records := map[string]*Record{}
	for i := range list.Items {
		secret := &list.Items[i]
		name, isRecord := releaseOf(secret)
		if !isRecord {
			continue
		}
		if records[name], err = decodeRecord(name, secret); err != nil {
			return nil, fmt.Errorf("Secret/%s/%s: %w", s.Namespace, secret.Name, err)
		}
	}
	return records, nil
}

// ofType selects Secrets by what nobody can edit. A label may be lost.
func ofType(name string) metav1.ListOptions {
	return metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("type", name).String()}
}

// releaseOf returns whose record a Secret is. A copy that someone made under another name is nobody's.
func releaseOf(secret *corev1.Secret) (name string, isRecord bool) {
	name, named := strings.CutPrefix(secret.Name, ObjectName(""))
	var header struct{ Name string }
	_ = json.Unmarshal(secret.Data[recordKey], &header) // A damaged record names nobody.
	label := secret.Labels[recordLabel]
	isOwn := label == name || header.Name == name || label+header.Name == ""
	return name, named && isOwn && secret.Type == recordLabel
}

func encodeRecord(rec *Record) (map[string][]byte, error) {
	entries := make([]record.Entry, 0, len(rec.Inventory))
	for _, ref := range object.SortedRefs(rec.Inventory) {
		entries = append(entries, rec.Inventory[ref])
	}
	inventory, err := pack(entries)
	if err != nil {
		return nil, err
	}
	if len(inventory) > maxInventory {
		return nil, fmt.Errorf("the names of %d objects do not fit one record; split the release", len(entries))
	}
	encoded, err := json.Marshal(rec)
	return map[string][]byte{recordKey: encoded, inventoryKey: inventory}, err
}

// Save stores a record, unless another run has changed it since it was read.
func (s *Store) Save(ctx context.Context, rec *Record) error {
	data, err := encodeRecord(rec)
	if err != nil {
		return err
	}
	err = s.Write(ctx, func() error {
		saved, err := s.put(ctx, rec, data)
		if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
			saved, err = s.putAfterConflict(ctx, rec, data)
		}
		if err == nil {
			rec.stored = saved
		}
		return err
	})
	if err != nil {
		rec.unconfirmed = data
		return fmt.Errorf("saving Secret/%s/%s: %w", s.Namespace, ObjectName(rec.Name), err)
	}
	return nil
}

func (s *Store) put(ctx context.Context, rec *Record, data map[string][]byte) (*corev1.Secret, error) {
	if rec.stored == nil {
		secret := newSecret(ObjectName(rec.Name), recordLabel, rec.Name)
		secret.Data = data
		return s.secrets().Create(ctx, secret, metav1.CreateOptions{FieldManager: s.Manager})
	}
	secret := rec.stored.DeepCopy()
	secret.Data, secret.Labels = data, labels.Merge(secret.Labels, labels.Set{recordLabel: rec.Name})
	return s.secrets().Update(ctx, secret, metav1.UpdateOptions{FieldManager: s.Manager})
}

// putAfterConflict goes on if the change was an annotation, or a write of ours whose reply was lost.
func (s *Store) putAfterConflict(ctx context.Context, rec *Record, data map[string][]byte) (*corev1.Secret, error) {
	live, err := s.secrets().Get(ctx, ObjectName(rec.Name), metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	holds := func(data map[string][]byte) bool {
		return bytes.Equal(live.Data[recordKey], data[recordKey]) && bytes.Equal(live.Data[inventoryKey], data[inventoryKey])
	}
	switch _, isRecord := releaseOf(live); {
	case !isRecord:
		return nil, cluster.NoRetry(errors.New("a Secret that is not this release's record has its name; delete it"))
	case holds(data):
		return live, nil
	case holds(rec.unconfirmed), rec.stored != nil && holds(rec.stored.Data):
		rec.stored = live
		return nil, cluster.TryAgain(errors.New("the record is written again over a harmless change"))
	}
	return nil, cluster.NoRetry(ErrChanged)
}

func newSecret(name, label, release string) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{label: release}},
		Type:       corev1.SecretType(label),
	}
}

// Sweep deletes the release's blobs that its record does not name. If there are any, it saves the record first.
func (s *Store) Sweep(ctx context.Context, rec *Record) error {
	unused, err := s.Client.ListMetadata(ctx, cluster.Secrets, s.Namespace, "")
	if err != nil {
		return err
	}
	unused = slices.DeleteFunc(unused, func(secret *object.Object) bool { return !isPartOf(rec.Name, secret.GetName()) })
	for _, blob := range rec.Blobs() {
		for part := range blob.Parts {
			name := partName(blob, rec.Name, part)
			unused = slices.DeleteFunc(unused, func(secret *object.Object) bool { return secret.GetName() == name })
		}
	}
	if len(unused) > 0 && rec.stored != nil {
		if err := s.Save(ctx, rec); err != nil {
			return err
		}
	}
	for _, secret := range unused {
		err = errors.Join(err, s.deleteSecret(ctx, secret.GetName()))
	}
	return err
}

// Delete removes all state of a release but its Lease. The record goes last, so that a killed run can be repeated.
// That of a managed release stays, empty, since it holds the suspension.
func (s *Store) Delete(ctx context.Context, rec *Record) error {
	rec.Revisions, rec.Current, rec.Journal, rec.Hooks, rec.Registered = nil, 0, nil, nil, nil
	if err := s.Sweep(ctx, rec); err != nil || rec.stored == nil {
		return err
	}
	if rec.Managed() {
		rec.Outcome, rec.DependsOn, rec.Inventory = NewOutcome(record.Uninstalled, ""), nil, map[object.Ref]record.Entry{}
		return s.Save(ctx, rec)
	}
	if err := s.deleteSecret(ctx, ObjectName(rec.Name)); err != nil {
		return err
	}
	rec.stored = nil
	return nil
}

func (s *Store) deleteSecret(ctx context.Context, name string) error {
	err := s.Write(ctx, func() error { return s.secrets().Delete(ctx, name, metav1.DeleteOptions{}) })
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("deleting Secret/%s/%s: %w", s.Namespace, name, err)
	}
	return nil
}

// CreateNamespace makes the state namespace.
func (s *Store) CreateNamespace(ctx context.Context) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}}
	err := s.Write(ctx, func() error {
		_, err := s.Client.Typed.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{FieldManager: s.Manager})
		return err
	})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating Namespace/%s for the installer's state: %w", s.Namespace, err)
	}
	return nil
}

// RecordRef names the Secret that holds a release's record.
func RecordRef(namespace, release string) object.Ref {
	return object.NewRef(object.Secret, namespace, ObjectName(release))
}
