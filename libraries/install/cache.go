package install

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/ospath"
)

// A cache is a folder that any number of runs share. Each package is under
// providers/, named for its release and archive, with a receipt of its hashes. It
// gets there by one rename, after it has been verified.
type cache struct {
	// dir is empty if there is no cache.
	dir      string
	readOnly bool
}

const (
	receiptName    = "receipt.json"
	receiptVersion = 1
)

var errNoCache = diag.Failf("bad-environment", "set ENGINE_CACHE_DIR to a folder that can be written")

type receipt struct {
	Version     int    `json:"version"`
	ContentHash string `json:"content_hash"`
	ArchiveHash string `json:"archive_hash"`
	EntriesHash string `json:"entries_hash,omitempty"`
}

func newCache(dir string, readOnly bool) cache {
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return cache{readOnly: readOnly} // a shared temporary folder would let other users plant programs
		}
		dir = filepath.Join(base, "engine")
	}
	dir, _ = ospath.Abs("", dir)
	return cache{dir, readOnly}
}

// CacheDir returns the absolute path of the cache folder, or "" if there is none.
func (in *Installer) CacheDir() string { return in.cache.dir }

func (c cache) path(parts ...string) string {
	return filepath.Join(append([]string{c.dir}, parts...)...)
}

// cacheName is the start of the names of a release's entries.
func (r release) cacheName() string {
	source := sha256.Sum256([]byte(r.source))
	return fmt.Sprintf("%s_%s_%s_%x", path.Base(r.source), r.version, r.platform, source[:4])
}

// files returns where the package is, once it is installed.
func (c cache) files(pkg *installed) string {
	return c.path("providers", pkg.cacheName()+"_"+strings.TrimPrefix(pkg.archiveHash, "zh:")[:16], "files")
}

// find returns an undamaged package of the release that has one of the hashes, or nil.
func (c cache) find(r release, hashes []string) *installed {
	if c.dir == "" {
		return nil
	}
	entries, _ := os.ReadDir(c.path("providers"))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), r.cacheName()+"_") {
			continue
		}
		pkg := c.load(r, c.path("providers", entry.Name()))
		if pkg != nil && pkg.hasOneOf(hashes) {
			return pkg
		}
	}
	return nil
}

// load returns nil if the entry is missing, or its files are not as its receipt says.
func (c cache) load(r release, entry string) *installed {
	var saved receipt
	data, _ := os.ReadFile(filepath.Join(entry, receiptName))
	if json.Unmarshal(data, &saved) != nil || saved.Version != receiptVersion {
		return nil
	}
	dir := filepath.Join(entry, "files")
	if hash, err := c.hashFolder(dir, dir, nil); err != nil || hash != saved.ContentHash || lostItsModes(dir, r) {
		return nil
	}
	return &installed{release: r, dir: dir, contentHash: saved.ContentHash, archiveHash: saved.ArchiveHash, entriesHash: saved.EntriesHash}
}

// lostItsModes reports whether the package's program can no longer be run, as after a trip through
// a CI system's artifacts or a bucket. No hash covers modes, and Windows has none.
func lostItsModes(dir string, r release) bool {
	program, err := findExecutable(dir, r)
	if err != nil || runtime.GOOS == "windows" {
		return false
	}
	info, err := os.Stat(program)
	return err == nil && info.Mode()&0o111 == 0
}

// A stagingArea is the folder in which a release is unpacked and checked.
// Its lock frees itself if the run dies, and the next run clears what was left.
type stagingArea struct {
	cache cache
	dir   string
	lock  *flock.Flock
}

func (c cache) stage(ctx context.Context, r release) (*stagingArea, error) {
	if c.readOnly {
		return nil, diag.Failf("provider-missing", "it has not been unpacked yet")
	}
	if c.dir == "" {
		return nil, errNoCache
	}
	s := &stagingArea{cache: c, dir: c.path("providers", ".partial_"+r.cacheName()), lock: flock.New(c.path("locks", r.cacheName()))}
	if err := os.MkdirAll(c.path("locks"), 0o755); err != nil {
		return nil, fmt.Errorf("%w: %w", errNoCache, err)
	}
	if _, err := s.lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, err
	}
	err := os.RemoveAll(s.dir)
	if err == nil {
		err = os.MkdirAll(s.files(), 0o755)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *stagingArea) files() string { return filepath.Join(s.dir, "entry", "files") }

func (s *stagingArea) commit(pkg *installed) error {
	from := filepath.Dir(s.files())
	to := filepath.Dir(pkg.dir)
	if s.cache.load(pkg.release, to) != nil {
		return nil // a sound copy is there, and another run may be using it
	}
	data, _ := json.Marshal(receipt{receiptVersion, pkg.contentHash, pkg.archiveHash, pkg.entriesHash})
	if err := os.WriteFile(filepath.Join(from, receiptName), data, 0o644); err != nil {
		return err
	}
	if err := os.RemoveAll(to); err != nil {
		return err
	}
	return os.Rename(from, to)
}

func (s *stagingArea) close() {
	_ = os.RemoveAll(s.dir) // if this fails, the next run clears it
	_ = s.lock.Close()
}
