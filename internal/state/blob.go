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
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/record"
)

const (
	partKey  = "part"
	partSize = 512 << 10
	// compression favours speed over size, since every change stores a revision.
	compression = 3
)

// ErrDamaged means that someone deleted or changed a part of a blob.
var ErrDamaged = errors.New("stored content is damaged")

// partName follows from the content, so a write can be repeated and never changes what a record names.
func partName(b record.Blob, release string, part int) string {
	return fmt.Sprintf("%s.%.16s.%d", ObjectName(release), b.SHA256, part)
}

var partSuffix = regexp.MustCompile(`^[0-9a-f]{16}\.\d+$`)

// isPartOf goes by a Secret's name, since its label may be lost.
func isPartOf(release, secret string) bool {
	suffix, found := strings.CutPrefix(secret, ObjectName(release)+".")
	return found && partSuffix.MatchString(suffix)
}

// stored lists what is kept in compressed form.
type stored interface {
	record.Release | record.Copy | record.Journal | []record.Entry
}

// Put stores a revision's content or a journal.
func Put[T stored](ctx context.Context, s *Store, release string, content T) (record.Blob, error) {
	packed, err := pack(content)
	if err != nil {
		return record.Blob{}, err
	}
	blob := record.Blob{SHA256: checksum(packed)}
	for part := range slices.Chunk(packed, partSize) {
		secret := newSecret(partName(blob, release, blob.Parts), blobLabel, release)
		secret.Data, secret.Immutable = map[string][]byte{partKey: part}, new(true)
		if err := s.Write(ctx, func() error { return s.putPart(ctx, secret) }); err != nil {
			return record.Blob{}, fmt.Errorf("saving Secret/%s/%s: %w", s.Namespace, secret.Name, err)
		}
		blob.Parts++
	}
	return blob, nil
}

// putPart replaces a part of that name only if someone has given it another content.
func (s *Store) putPart(ctx context.Context, part *corev1.Secret) error {
	options := metav1.CreateOptions{FieldManager: s.Manager}
	if _, err := s.secrets().Create(ctx, part, options); !apierrors.IsAlreadyExists(err) {
		return err
	}
	live, err := s.secrets().Get(ctx, part.Name, metav1.GetOptions{})
	if err != nil || bytes.Equal(live.Data[partKey], part.Data[partKey]) {
		return err
	}
	if err := s.secrets().Delete(ctx, part.Name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	_, err = s.secrets().Create(ctx, part, options)
	return err
}

// joinParts returns the blob that starts with the named part, or nil if that is not a first one.
func joinParts(first string, parts map[string][]byte) (packed []byte) {
	stem, isFirst := strings.CutSuffix(first, ".0")
	for part := 0; isFirst && parts[stem+"."+strconv.Itoa(part)] != nil; part++ {
		packed = append(packed, parts[stem+"."+strconv.Itoa(part)]...)
	}
	return packed
}

// Get reads what Put stored.
func Get[T stored](ctx context.Context, s *Store, release string, blob record.Blob) (content T, err error) {
	packed, err := s.Packed(ctx, release, blob)
	if err == nil {
		err = unpack(packed, &content)
	}
	return content, err
}

// Packed reads a blob, and checks it against its checksum.
func (s *Store) Packed(ctx context.Context, release string, blob record.Blob) ([]byte, error) {
	key := s.Namespace + "/" + partName(blob, release, 0)
	return cluster.Shared(ctx, s.Client, key, func() ([]byte, error) { return s.readParts(ctx, release, blob) })
}

func (s *Store) readParts(ctx context.Context, release string, blob record.Blob) (packed []byte, err error) {
	for part := range blob.Parts {
		name := partName(blob, release, part)
		secret, err := cluster.Fetch(ctx, s.Client, func() (*corev1.Secret, error) {
			return s.secrets().Get(ctx, name, metav1.GetOptions{})
		})
		if apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("%w: Secret/%s/%s is missing", ErrDamaged, s.Namespace, name)
		} else if err != nil {
			return nil, fmt.Errorf("reading Secret/%s/%s: %w", s.Namespace, name, err)
		}
		packed = append(packed, secret.Data[partKey]...)
	}
	if checksum(packed) != blob.SHA256 {
		return nil, fmt.Errorf("%w: Secret/%s/%s does not match its checksum",
			ErrDamaged, s.Namespace, partName(blob, release, 0))
	}
	return packed, nil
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
	encoded, err := io.ReadAll(reader)
	if err != nil {
		return err
	}
	// json.Unmarshal would go through all of it twice, only to call this method.
	if release, isRelease := any(content).(json.Unmarshaler); isRelease {
		return release.UnmarshalJSON(encoded)
	}
	return json.Unmarshal(encoded, content)
}
