package state

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/plan"
)

const (
	partKey  = "part"
	partSize = 512 << 10
	// compression favours speed over size, since every change stores a revision.
	compression = 3
)

// ErrDamaged means that someone deleted or changed a part of a blob.
var ErrDamaged = errors.New("stored content is damaged")

// Blob names compressed JSON that is split across Secrets.
type Blob struct {
	SHA256 string `json:"sha256"`
	Parts  int    `json:"parts"`
}

// partName follows from the content, so a write can be repeated and never changes what a record names.
func (b Blob) partName(release string, part int) string {
	return fmt.Sprintf("%s.%.16s.%d", ObjectName(release), b.SHA256, part)
}

// stored lists what is kept in compressed form.
type stored interface {
	plan.Release | Journal | []plan.Entry
}

// Put stores a revision's content or a journal.
func Put[T stored](ctx context.Context, s *Store, release string, content T) (Blob, error) {
	packed, err := pack(content)
	if err != nil {
		return Blob{}, err
	}
	blob := Blob{SHA256: checksum(packed)}
	for part := range slices.Chunk(packed, partSize) {
		secret := newSecret(blob.partName(release, blob.Parts), blobLabel, release)
		secret.Data, secret.Immutable = map[string][]byte{partKey: part}, new(true)
		err := s.Write(ctx, func() error {
			_, err := s.secrets().Create(ctx, secret, metav1.CreateOptions{FieldManager: s.Manager})
			return err
		})
		if err != nil && !apierrors.IsAlreadyExists(err) {
			return Blob{}, fmt.Errorf("saving Secret/%s/%s: %w", s.Namespace, secret.Name, err)
		}
		blob.Parts++
	}
	return blob, nil
}

// Get reads what Put stored.
func Get[T stored](ctx context.Context, s *Store, release string, blob Blob) (T, error) {
	var content T
	var packed []byte
	for part := range blob.Parts {
		name := blob.partName(release, part)
		secret, err := cluster.Fetch(ctx, s.Client, func() (*corev1.Secret, error) {
			return s.secrets().Get(ctx, name, metav1.GetOptions{})
		})
		if apierrors.IsNotFound(err) {
			return content, fmt.Errorf("%w: Secret/%s/%s is missing", ErrDamaged, s.Namespace, name)
		} else if err != nil {
			return content, fmt.Errorf("reading Secret/%s/%s: %w", s.Namespace, name, err)
		}
		packed = append(packed, secret.Data[partKey]...)
	}
	if checksum(packed) != blob.SHA256 {
		return content, fmt.Errorf("%w: Secret/%s/%s does not match its checksum", ErrDamaged, s.Namespace, blob.partName(release, 0))
	}
	err := unpack(packed, &content)
	return content, err
}

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func pack[T stored](content T) ([]byte, error) {
	var packed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&packed, compression)
	if err != nil {
		return nil, err
	}
	if err := json.NewEncoder(writer).Encode(content); err != nil {
		return nil, err
	}
	err = writer.Close()
	return packed.Bytes(), err
}

func unpack[T stored](packed []byte, content *T) error {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	return json.NewDecoder(reader).Decode(content)
}
