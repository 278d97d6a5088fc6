package workspace

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/cmd/internal/modsource"
	"github.com/engine/engine/cmd/internal/project"
	"github.com/engine/engine/internal/loadpath"
	"github.com/engine/engine/internal/ospath"
	"github.com/engine/engine/libraries"
)

// A View is the project of one document, for the length of one request. It reads each
// file once, and is not safe for concurrent use.
type View struct {
	ctx       context.Context
	open      document.Set
	current   *document.Document
	dir       string
	roots     []string
	providers *providers

	catalogs map[[2]string]libraries.Catalog
	files    map[string]*document.Document
	loads    map[load]*document.Document
}

type load struct {
	from    *document.Document
	written string
}

// View returns the project of d, which is one of the open documents. roots are the editor's folders.
func (w *Workspace) View(ctx context.Context, open document.Set, d *document.Document, roots []string) *View {
	return &View{
		ctx: ctx, open: open, current: d, dir: projectOf(d.Path), roots: roots, providers: w.providers,
		catalogs: map[[2]string]libraries.Catalog{}, files: map[string]*document.Document{}, loads: map[load]*document.Document{},
	}
}

// Catalog returns the schemas of a provider, or nil. [Workspace.Check] tells why there are none.
func (v *View) Catalog(source, constraint string) libraries.Catalog {
	key := [2]string{source, constraint}
	catalog, asked := v.catalogs[key]
	if asked {
		return catalog
	}
	for _, dir := range v.pinningProjects() {
		if library, err := (resolver{v.providers, dir}).Resolve(v.ctx, source, constraint); err == nil {
			catalog, _ = library.Catalog(v.ctx) // It has been read already.
			break
		}
	}
	v.catalogs[key] = catalog
	return catalog
}

// pinningProjects lists the folders whose lock files may pin what the document uses. A file
// that lies beside the projects that load it has no lock file of its own.
func (v *View) pinningProjects() []string {
	if project.Detect(v.dir) == project.Starlark {
		return []string{v.dir}
	}
	return append([]string{v.dir}, openProjects(v.open)...)
}

// Load returns the file that a path or source in from names, or nil.
func (v *View) Load(from *document.Document, written string) *document.Document {
	loaded, asked := v.loads[load{from, written}]
	if asked {
		return loaded
	}
	// A source is pinned by the project that runs the file, which need not be the one it lies in.
	for _, dir := range slices.Compact(append(v.pinningProjects(), projectOf(from.Path))) {
		shared := &modsource.Libraries{Dir: dir, Offline: true}
		name, err := loadpath.Resolver{Dir: dir, Fetch: shared.File}.Resolve(v.ctx, ospath.Relative(dir, from.Path), written)
		if err == nil {
			loaded = v.read(ospath.From(dir, name))
			break
		}
	}
	v.loads[load{from, written}] = loaded
	return loaded
}

// Entries lists the scripts and folders in a folder that from names as a load would. A
// folder's name ends with a slash. What is hidden is left out, and so is from itself.
func (v *View) Entries(from *document.Document, written string) []string {
	folder, err := loadpath.Resolver{Dir: v.dir}.Resolve(v.ctx, ospath.Relative(v.dir, from.Path), cmp.Or(written, "."))
	if err != nil || from.Path == "" {
		return nil
	}
	folder = ospath.From(v.dir, folder)
	entries, _ := os.ReadDir(folder) // The folder's name may be half typed.
	var names []string
	for _, entry := range entries {
		path := ospath.From(folder, entry.Name())
		info, err := os.Stat(path)
		switch {
		case err != nil, strings.HasPrefix(entry.Name(), "."):
		case info.IsDir():
			names = append(names, entry.Name()+"/")
		case filepath.Ext(path) == ".star" && v.open.ByPath(path) != from:
			names = append(names, entry.Name())
		}
	}
	return names
}

func (v *View) read(path string) *document.Document {
	if d := v.open.ByPath(path); d != nil {
		return d
	}
	file := document.RealPath(path)
	d, asked := v.files[file]
	if !asked {
		d = v.open.Read(path)
		v.files[file] = d
	}
	return d
}

// Program lists the document, its project's main.star, the other open documents, and all that those load.
func (v *View) Program() []*document.Document {
	main := v.read(filepath.Join(v.dir, project.Script))
	return v.withLoads(slices.Concat([]*document.Document{v.current, main}, v.open.All()))
}

// Scripts is [View.Program] with every script below the project's folder and the editor's.
func (v *View) Scripts() []*document.Document {
	roots := append([]string{v.dir}, v.roots...)
	found := v.Program()
	visit := func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil || v.ctx.Err() != nil:
			return fs.SkipAll
		case entry.IsDir() && !slices.Contains(roots, filepath.Clean(path)) && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case filepath.Ext(path) == ".star":
			found = append(found, v.read(path))
		}
		return nil
	}
	for _, root := range roots {
		// The separator makes the walk enter a root that is a link.
		_ = filepath.WalkDir(root+string(filepath.Separator), visit) // A folder that cannot be read is left out.
	}
	return v.withLoads(found)
}

// withLoads adds what the documents load, and drops repeats and nils.
func (v *View) withLoads(queue []*document.Document) []*document.Document {
	var all []*document.Document
	seen := map[*document.Document]bool{nil: true}
	for i := 0; i < len(queue); i++ {
		d := queue[i]
		if seen[d] {
			continue
		}
		seen[d] = true
		all = append(all, d)
		for _, b := range d.Bindings {
			if b.Module != nil {
				queue = append(queue, v.Load(d, b.Module.Text))
			}
		}
	}
	return all
}
