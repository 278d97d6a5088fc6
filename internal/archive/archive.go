// Package archive unpacks zip and tar archives that came from elsewhere.
//
// Start with [Unpack] or [Unzip]. Whatever an archive holds, they write only inside the
// folder given, and no more than the limits allow. They make regular files and folders,
// and on request links that stay in the folder. After an error the folder may hold a
// part of the archive.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/engine/engine/internal/checksum"
)

// ErrTooLarge is returned for an archive that is past a limit of its [Options].
var ErrTooLarge = errors.New("its archive is over the size limit")

// Options say how much may be unpacked, and how.
type Options struct {
	// MaxBytes bounds the sum of the files' sizes.
	MaxBytes int64
	// MaxEntries bounds the number of entries and, separately, of the folders in their paths.
	MaxEntries int
	// Exact makes the folder match the archive entry for entry on every system: empty
	// folders are made, and a name is refused if it is repeated or holds a backslash.
	// Without it only files count, and the last of a name wins.
	Exact bool
	// Sync makes each file's content survive a power cut.
	Sync bool
	// Links makes each link that leads to something in the archive, and leaves out the
	// others. Without it, a link is an error.
	Links bool
	// Hashed, if set, is told the name and the sum of each file that has been written.
	Hashed func(name string, sum checksum.Sum)
}

// Unzip extracts a zip archive into the empty folder dir. It checks every entry's name
// and size before it writes any.
func Unzip(ctx context.Context, data io.ReaderAt, size int64, dir string, opts Options) error {
	reader, err := zip.NewReader(data, size)
	if err != nil {
		return damaged(err)
	}
	reader.RegisterDecompressor(zip.Deflate, flate.NewReader) // It is faster than the standard one.
	checks := newChecker(opts)
	for _, file := range reader.File {
		if err := checks.admit(zipEntry(file)); err != nil {
			return err
		}
	}
	folder := &folder{dir: dir, opts: opts}
	for _, file := range reader.File {
		if err := folder.extract(ctx, zipEntry(file)); err != nil {
			return err
		}
	}
	return makeLinks(dir, folder.links, checks.room)
}

// untar extracts a tar archive, which has been decompressed, into the empty folder dir.
func untar(ctx context.Context, plain io.Reader, dir string, opts Options) error {
	reader := tar.NewReader(plain)
	checks := newChecker(opts)
	folder := &folder{dir: dir, opts: opts}
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return damaged(err)
		}
		e := tarEntry(header, reader)
		if err := checks.admit(e); err != nil {
			return err
		}
		if err := folder.extract(ctx, e); err != nil {
			return err
		}
	}
	if err := checkSum(plain); err != nil {
		return err
	}
	return makeLinks(dir, folder.links, checks.room)
}

// maxPadding bounds what is read past the end of a tar archive. GNU tar pads it to 10 KiB.
const maxPadding = 1 << 20

// checkSum reads on to the end of the compressed stream, where its checksum is. Whatever
// else follows a complete gzip stream does no harm.
func checkSum(plain io.Reader) error {
	_, err := io.CopyN(io.Discard, plain, maxPadding)
	_, gzipped := plain.(*gzip.Reader)
	if err == nil || errors.Is(err, io.EOF) || gzipped && !errors.Is(err, gzip.ErrChecksum) {
		return nil
	}
	return damaged(err)
}

// A File is one file of a package that is kept unpacked, as in a bucket.
type File struct {
	Name string
	Data []byte
}

// Write puts files into the empty folder dir, under the same rules as an archive's.
func Write(ctx context.Context, files iter.Seq2[File, error], dir string, opts Options) error {
	checks := newChecker(opts)
	folder := &folder{dir: dir, opts: opts}
	for file, err := range files {
		if err != nil {
			return err
		}
		e := entry{name: file.Name, size: uint64(len(file.Data)), open: reading(bytes.NewReader(file.Data))}
		if err := checks.admit(e); err != nil {
			return err
		}
		if err := folder.extract(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

func damaged(err error) error { return fmt.Errorf("its archive is damaged: %w", err) }

// An entry is one item of an archive, in either format.
type entry struct {
	name string
	mode fs.FileMode
	// size can be trusted, because both formats' readers refuse to give more.
	size uint64
	// open gives a file's content, or a link's target.
	open func() (io.ReadCloser, error)
	// hard says that a link is another name of a file, whose path starts from the archive's top.
	hard bool
}

func reading(content io.Reader) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(content), nil }
}

func zipEntry(file *zip.File) entry {
	return entry{name: file.Name, mode: file.Mode(), size: file.UncompressedSize64, open: file.Open}
}

func tarEntry(header *tar.Header, content io.Reader) entry {
	e := entry{name: header.Name, mode: header.FileInfo().Mode(), size: uint64(header.Size), open: reading(content)}
	switch header.Typeflag {
	case tar.TypeLink, tar.TypeSymlink:
		e.mode |= fs.ModeSymlink // a hard link has the mode of a regular file
		e.hard = header.Typeflag == tar.TypeLink
		e.open = reading(strings.NewReader(header.Linkname))
	case tar.TypeXGlobalHeader:
		// This is a note on the whole archive, such as the commit that git made it from.
		// As an entry for the top folder, it counts towards the limit and writes nothing.
		return entry{name: ".", mode: fs.ModeDir}
	}
	return e
}

// skipped reports whether nothing is written for the entry.
func (e entry) skipped(opts Options) bool { return e.mode.IsDir() && !opts.Exact }

func (e entry) isLink() bool { return e.mode.Type() == fs.ModeSymlink }

// folder returns the innermost folder that the entry needs.
func (e entry) folder() string {
	if e.mode.IsDir() {
		return filepath.Clean(e.name)
	}
	return filepath.Dir(filepath.Clean(e.name))
}

// A checker decides whether each next entry may be written.
type checker struct {
	opts    Options
	entries int
	room    uint64 // the bytes that are left of MaxBytes
	folders map[string]bool
}

func newChecker(opts Options) *checker {
	return &checker{opts: opts, room: uint64(opts.MaxBytes), folders: map[string]bool{}}
}

// maxNameBytes is the longest path that Linux takes. It bounds the work on one name.
const maxNameBytes = 4096

func (c *checker) admit(e entry) error {
	c.entries++
	if c.entries > c.opts.MaxEntries || e.size > c.room {
		return ErrTooLarge
	}
	c.room -= e.size

	switch {
	case e.skipped(c.opts):
		return nil
	case len(e.name) > maxNameBytes:
		return fmt.Errorf("its archive holds a path of more than %d bytes", maxNameBytes)
	case !filepath.IsLocal(e.name) || c.opts.Exact && strings.Contains(e.name, `\`):
		return fmt.Errorf("its archive holds %q, a path that leaves the package's folder", e.name)
	case e.isLink() && c.opts.Links:
	case e.mode.Type()&^fs.ModeDir != 0:
		return fmt.Errorf("its archive holds %q, which is a link or a device", e.name)
	}

	// One entry can need many folders: "a/b/c/file" needs three.
	for folder := e.folder(); folder != "." && !c.folders[folder]; folder = filepath.Dir(folder) {
		c.folders[folder] = true
	}
	if len(c.folders) > c.opts.MaxEntries {
		return ErrTooLarge
	}
	return nil
}

// A folder receives the entries of one archive.
type folder struct {
	dir  string
	opts Options
	// links are made after all files, so that no file is written through one.
	links []link
}

// extract writes an entry that was admitted. No link has been made yet, so a local name
// cannot lead out of the folder.
func (f *folder) extract(ctx context.Context, e entry) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if e.skipped(f.opts) {
		return nil
	}
	err := os.MkdirAll(filepath.Join(f.dir, e.folder()), 0o755)
	switch {
	case err != nil, e.mode.IsDir():
	case e.isLink():
		err = f.noteLink(e)
	default:
		err = writeFile(e, filepath.Join(f.dir, e.name), f.opts)
	}
	if err != nil {
		return fmt.Errorf("unpacking %q: %w", e.name, err)
	}
	return nil
}

func (f *folder) noteLink(e entry) error {
	in, err := e.open()
	if err != nil {
		return err
	}
	defer in.Close()
	target, err := io.ReadAll(io.LimitReader(in, maxNameBytes))
	f.links = append(f.links, link{name: filepath.Clean(e.name), target: filepath.FromSlash(string(target)), hard: e.hard})
	return err
}

func writeFile(e entry, path string, opts Options) error {
	in, err := e.open()
	if err != nil {
		return err
	}
	defer in.Close()

	ifPresent := os.O_TRUNC
	if opts.Exact {
		ifPresent = os.O_EXCL
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|ifPresent, 0o644|e.mode&0o111)
	if err != nil {
		return err
	}
	var file io.WriteCloser = out
	if opts.Sync {
		file = newSyncedFile(out)
	}
	return errors.Join(copyContent(file, in, e.name, opts), file.Close())
}

func copyContent(out io.Writer, in io.Reader, name string, opts Options) error {
	if opts.Hashed == nil {
		_, err := io.Copy(out, in)
		return err
	}
	sum, err := checksum.Copy(out, in)
	if err == nil {
		opts.Hashed(name, sum)
	}
	return err
}
