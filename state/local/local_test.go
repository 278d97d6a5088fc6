package local

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/engine/engine/state"
	"github.com/engine/engine/state/statetest"
)

const revision = "01ARZ3NDEKTSV4RRFFQ69G5FAV"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestConforms(t *testing.T) {
	statetest.Run(t, func(t *testing.T) statetest.Opener {
		dir := t.TempDir()
		return func(stack string) (state.Backend, error) {
			return state.OpenBackend(t.Context(), "file:a%20b/c", stack, dir)
		}
	})
}

// written returns a locked backend whose journal holds the segments, and its head
// file up to the zeros that are written ahead.
func written(t *testing.T, segments ...string) (*backend, state.Lock, []byte) {
	b := New(t.TempDir()).(*backend)
	l, err := b.Lock(t.Context(), state.Holder{})
	must(t, err)
	t.Cleanup(func() { must(t, l.Release(t.Context())) })
	must(t, l.Commit(t.Context(), revision, []byte("snapshot")))
	for _, s := range segments {
		must(t, l.Append(t.Context(), []byte(s)))
	}
	data, err := os.ReadFile(b.path("head"))
	must(t, err)
	return b, l, bytes.TrimRight(data, "\x00")
}

func TestAnyCutOrFlipOfDurableBytesIsDamage(t *testing.T) {
	_, _, data := written(t, "one", "two")
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 1
		for _, bad := range [][]byte{data[:i], flipped} {
			if _, err := decodeHead(bad); !errors.Is(err, state.ErrDamaged) {
				t.Fatalf("decodeHead(%q) = %v, want damage", bad, err)
			}
		}
	}
}

func TestTornLastWriteIsIgnored(t *testing.T) {
	_, _, data := written(t, "one")
	frame := append(frameLine([]byte("two")), "two"...)
	for i := range frame {
		zeros := make([]byte, len(frame))
		for _, torn := range [][]byte{frame[:i], slices.Concat(frame[:i], zeros[i:]), slices.Concat(zeros[:i+1], frame[i+1:])} {
			if h, err := decodeHead(slices.Concat(data, torn)); err != nil || len(h.segments) != 1 {
				t.Fatalf("with %q torn: %q, %v", torn, h.segments, err)
			}
		}
	}
	if h, err := decodeHead(slices.Concat(data, frame)); err != nil || len(h.segments) != 2 {
		t.Fatalf("a whole segment beyond the durable count: %q, %v", h.segments, err)
	}
}

func TestAppendReplacesTornWrite(t *testing.T) {
	b, l, data := written(t, "one")
	must(t, l.Release(t.Context()))
	must(t, os.WriteFile(b.path("head"), append(data, bytes.Repeat([]byte("x"), 99)...), 0o600))
	l, err := b.Lock(t.Context(), state.Holder{})
	must(t, err)
	must(t, errors.Join(l.Append(t.Context(), []byte("two")), l.Release(t.Context())))
	if h, err := b.Load(t.Context()); err != nil || string(bytes.Join(h.Journal, []byte(" "))) != "one two" {
		t.Fatalf("Load = %q, %v", h.Journal, err)
	}
}

func TestDeletedFileIsDamageNotEmptiness(t *testing.T) {
	for _, name := range []string{"head", revision + snapshotSuffix} {
		b, _, _ := written(t)
		must(t, os.Remove(b.path(name)))
		if _, err := b.Load(t.Context()); !errors.Is(err, state.ErrDamaged) {
			t.Errorf("without %s: %v", name, err)
		}
	}
}

func TestReadingCreatesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	_, err := New(dir).Load(t.Context())
	must(t, err)
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("the folder: %v", err)
	}
}

func TestFilesArePrivateAndTheLockFileMatters(t *testing.T) {
	if runtime.GOOS == "windows" {
		return // it has no modes, and lets nobody delete an open file
	}
	b, l, _ := written(t, "one")
	files, err := os.ReadDir(b.dir)
	must(t, err)
	for _, f := range files {
		if info, err := f.Info(); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s: %v, %v", f.Name(), info.Mode(), err)
		}
	}
	must(t, os.Remove(b.path("lock")))
	if err := l.Append(t.Context(), []byte("two")); !errors.Is(err, state.ErrLockLost) {
		t.Errorf("Append after the lock file was deleted = %v", err)
	}
}

func TestBadURLsAreRefused(t *testing.T) {
	for _, url := range []string{"file:", "file://host/path", "file:a?b", "file:a#b", "file:%zz", "plain/path"} {
		if _, err := state.OpenBackend(t.Context(), url, "default", "."); err == nil {
			t.Errorf("%q was accepted", url)
		}
	}
	if _, err := state.OpenBackend(t.Context(), "", "../other", "."); err == nil {
		t.Error("a stack name left its folder")
	}
}

func FuzzDecodeHead(f *testing.F) {
	f.Add(slices.Concat(encodeHeader(revision, headerSize), frameLine([]byte("one")), []byte("one")))
	f.Add(encodeHeader("", 1<<30))
	f.Fuzz(func(t *testing.T, data []byte) {
		h, err := decodeHead(data)
		if err != nil {
			return
		}
		var frames []byte
		for _, s := range h.segments {
			frames = slices.Concat(frames, frameLine(s), s)
		}
		if !bytes.Equal(frames, data[headerSize:h.size]) {
			t.Fatalf("segments %q are not what %q holds", h.segments, data)
		}
	})
}
