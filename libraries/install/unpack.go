package install

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/engine/engine/internal/archive"
	"github.com/engine/engine/internal/checksum"
	"github.com/engine/engine/internal/diag"
)

// The limits on a package, far above any real one.
const (
	maxArchiveBytes  = 2 << 30
	maxUnpackedBytes = 8 << 30
	maxFiles         = 10_000
)

var errArchiveTooLarge = diag.Failf("provider-install", "its archive is over the size limit of %d GiB, or %d GiB and %d files unpacked",
	maxArchiveBytes>>30, maxUnpackedBytes>>30, maxFiles)

// unpack extracts a provider's archive into the empty folder dir, and hashes its files on the way.
func unpack(ctx context.Context, zipPath, dir string, r release) (fileSums, error) {
	file, err := os.Open(zipPath)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	sums := fileSums{}
	err = archive.Unzip(ctx, file, info.Size(), dir, archive.Options{
		MaxBytes: maxUnpackedBytes, MaxEntries: maxFiles, Exact: true,
		// The files' hash is about to be remembered, so a power cut must not change them.
		Sync:   true,
		Hashed: func(name string, sum checksum.Sum) { sums[path.Clean(name)] = sum },
	})
	if errors.Is(err, archive.ErrTooLarge) {
		return nil, errArchiveTooLarge
	}
	if err != nil {
		return nil, err
	}
	program, err := findExecutable(dir, r)
	if err != nil {
		return nil, err
	}
	return sums, os.Chmod(program, 0o755) // archives made on Windows carry no modes
}

// findExecutable returns the provider's program in a package's folder.
func findExecutable(dir string, r release) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		rest, ok := strings.CutPrefix(entry.Name(), r.executablePrefix())
		if ok && !entry.IsDir() && (rest == "" || rest[0] == '_' || rest[0] == '.') {
			return filepath.Join(dir, entry.Name()), nil
		}
	}
	return "", diag.Failf("provider-install", "the package of %s holds no program named %s", r, r.executablePrefix())
}
