package document

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/uri"

	"github.com/engine/engine/internal/textfile"
)

// A Set is the open documents at one moment. It never changes, so work on an earlier
// Set needs no lock. The zero Set is empty.
type Set struct {
	// open has the one that was changed last first.
	open []*Document
	// byFile has those that are files, by their real paths.
	byFile map[string]*Document
}

// With returns the set in which d takes the place of any earlier version.
func (s Set) With(d *Document) Set {
	s = s.Without(d.URI)
	s.open = slices.Insert(s.open, 0, d)
	if d.Path != "" {
		s.byFile[RealPath(d.Path)] = d
	}
	return s
}

// Without returns the set that lacks a document.
func (s Set) Without(name uri.URI) Set {
	rest := Set{byFile: map[string]*Document{}}
	rest.open = slices.DeleteFunc(slices.Clone(s.open), func(d *Document) bool { return d.URI == name })
	maps.Copy(rest.byFile, s.byFile)
	maps.DeleteFunc(rest.byFile, func(_ string, d *Document) bool { return d.URI == name })
	return rest
}

// All lists the documents, the one that was changed last first.
func (s Set) All() []*Document { return s.open }

// ByURI returns an open document, or nil.
func (s Set) ByURI(name uri.URI) *Document {
	if i := slices.IndexFunc(s.open, func(d *Document) bool { return d.URI == name }); i >= 0 {
		return s.open[i]
	}
	return nil
}

// ByPath returns the open document of a file, however the path is spelt, or nil.
func (s Set) ByPath(path string) *Document { return s.byFile[RealPath(path)] }

// Unsaved is a [textfile.Overlay].
func (s Set) Unsaved(path string) (text string, ok bool) {
	if d := s.ByPath(path); d != nil {
		return d.Text, true
	}
	return "", false
}

// Read returns the open document of a file, or else what the disk has, or else nil.
func (s Set) Read(path string) *Document {
	if d := s.ByPath(path); d != nil {
		return d
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil
	}
	return New(URIOf(path), 0, text)
}

// RealPath follows links. A file that is not saved yet has only a folder to go by.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	folder, name := filepath.Split(path)
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	return filepath.Join(folder, name)
}

// PathOf returns the path of a file: URI, or "" for any other. [uri.URI.FsPath] would miss
// a file whose name is not UTF-8, and take localhost for another machine.
func PathOf(name uri.URI) string {
	u, err := url.Parse(string(name))
	if err != nil || u.Scheme != "file" {
		return ""
	}
	path := u.Path
	if u.Host != "" && u.Host != "localhost" {
		path = "//" + u.Host + path
	} else if len(path) > 2 && filepath.VolumeName(path[1:3]) != "" {
		path = path[1:] // as in /c:/work, on Windows
	}
	return filepath.FromSlash(path)
}

// URIOf is the inverse of [PathOf].
func URIOf(path string) uri.URI {
	if slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "..") {
		// An editor would drop the folder before "..", which is wrong if that is a link.
		path = RealPath(path)
	}
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Clean(path)), "/")}
	return uri.URI(u.String())
}
