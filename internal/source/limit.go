package source

import (
	"fmt"
	"io"
	"os"
)

const (
	// MaxBytes bounds a source, also once it is unpacked.
	MaxBytes = 256 << 20
	// heldBytes is how much of a stream is kept in memory before its length is known.
	heldBytes = 32 << 20
)

// ErrTooLarge is the error for more than MaxBytes.
var ErrTooLarge = fmt.Errorf("larger than %d MiB; split it into several sources", MaxBytes>>20)

// ReadLimited reads up to MaxBytes. Its errors start with name.
func ReadLimited(name string, reader io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(reader, heldBytes))
	if err == nil && len(content) == heldBytes {
		content, err = readRest(content, reader)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return content, nil
}

// readRest goes by way of a file that only this user may read, so that a refusal takes little memory.
func readRest(start []byte, reader io.Reader) ([]byte, error) {
	spool, err := os.CreateTemp("", "staged-installer-")
	if err != nil {
		return nil, fmt.Errorf("more than %d MiB needs a temporary file; set TMPDIR: %w", heldBytes>>20, err)
	}
	// The first removal leaves nothing behind after a kill. Windows allows only the second.
	_ = os.Remove(spool.Name())
	defer func() { _, _ = spool.Close(), os.Remove(spool.Name()) }()
	rest, err := io.Copy(spool, io.LimitReader(reader, MaxBytes-heldBytes+1))
	if err != nil {
		return nil, err
	} else if heldBytes+rest > MaxBytes {
		return nil, ErrTooLarge
	}
	content := make([]byte, heldBytes+rest)
	_, err = spool.ReadAt(content[copy(content, start):], 0)
	return content, err
}
