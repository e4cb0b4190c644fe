package source

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"testing"
)

func stream(size int64) io.Reader { return io.LimitReader(rand.NewChaCha8([32]byte{}), size) }

func TestLongStreamIsReadWholeAndLeavesNoFile(t *testing.T) {
	spools := t.TempDir()
	t.Setenv("TMPDIR", spools)
	for _, size := range []int64{0, heldBytes, heldBytes + 5} {
		want, _ := io.ReadAll(stream(size))
		if got, err := ReadLimited("stream", stream(size)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%d bytes: got %d, and %v", size, len(got), err)
		}
	}
	if left, err := os.ReadDir(spools); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestStreamOverTheLimitIsNeverHeld(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := ReadLimited("stream", stream(MaxBytes+1))
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, ErrTooLarge) || allocated >= MaxBytes {
		t.Errorf("got %v, after allocating %d MiB", err, allocated>>20)
	}
}
