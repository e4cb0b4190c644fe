package sequences

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestSequences(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs an API server")
	}
	if _, err := installer(); err != nil {
		t.Fatal(err)
	}
	first := int(flagValue[uint64]("rapid.seed"))
	if first == 0 {
		first = 1 + rand.IntN(1e9)
	}
	s := &search{endings: map[string]int{}, faults: map[string][]int{}}
	// Unlike t.Parallel, this keeps the order of the seeds, and lets -failfast end a search.
	var workers errgroup.Group
	// A sequence keeps a core busy.
	workers.SetLimit(min(flagValue[int]("test.parallel"), runtime.GOMAXPROCS(0)))
	for n := range flagValue[int]("rapid.checks") {
		workers.Go(func() error {
			t.Run(fmt.Sprint("seed-", first+n), func(t *testing.T) { s.try(t, first+n) })
			return nil
		})
	}
	_ = workers.Wait()
	t.Log(s.summary())
}

// search gathers what the sequences have found.
type search struct {
	mu sync.Mutex
	// endings counts commands by how they ended. A search in which most are refused proves little.
	endings map[string]int
	// faults has the seeds for each kind of fault.
	faults map[string][]int
}

// try plays one sequence. Only the first to show a kind of fault is shrunk and printed, since shrinking is slow.
func (s *search) try(t *testing.T, seed int) {
	played := play(t, sequences.Example(seed))
	isNew := s.add(seed, played)
	// No promise forbids exit 1, but nothing here should cause it.
	if *trace || played.fault == nil && slices.ContainsFunc(played.endings, isFailure) {
		t.Log("\n" + played.transcript)
	}
	switch {
	case played.fault == nil:
	case isNew:
		short := shrink(t, played)
		t.Errorf("%s\n\n%s\n%s\n\nTo repeat it: -rapid.seed %d -rapid.checks 1 -rapid.steps %d",
			short.fault.kind, short.transcript, short.fault.detail, seed, flagValue[int]("rapid.steps"))
	default:
		t.Error(played.fault.kind)
	}
}

func isFailure(ending string) bool { return strings.HasSuffix(ending, "exit 1") }

func (s *search) add(seed int, played outcome) (isNew bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, ending := range played.endings {
		s.endings[ending]++
	}
	if played.fault == nil {
		return false
	}
	s.faults[played.fault.kind] = append(s.faults[played.fault.kind], seed)
	return len(s.faults[played.fault.kind]) == 1
}

func (s *search) summary() string {
	lines := []string{"in all:"}
	for _, ending := range slices.Sorted(maps.Keys(s.endings)) {
		lines = append(lines, fmt.Sprintf("%5d  %s", s.endings[ending], ending))
	}
	for _, kind := range slices.Sorted(maps.Keys(s.faults)) {
		lines = append(lines, fmt.Sprintf("%s: seeds %v", kind, slices.Sorted(slices.Values(s.faults[kind]))))
	}
	return strings.Join(lines, "\n")
}
