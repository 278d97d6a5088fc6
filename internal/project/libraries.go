package project

import (
	"context"
	"strings"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/libraries/install"
	"github.com/engine/engine/libraries/std"
)

// A resolver serves built-in libraries itself, and plugins through an installer.
type resolver struct {
	*install.Installer
	builtin libraries.Resolver
}

func newResolver(dir string, o Options) *resolver {
	plugins := install.FromEnv(dir)
	plugins.Upgrade, plugins.Log, plugins.Progress = o.Upgrade, o.UI.Log, o.UI.Download
	plugins.Warn = func(message string) { o.UI.Warn(diag.List{{Warning: true, Summary: message}}) }
	return &resolver{
		Installer: install.New(plugins),
		builtin:   libraries.NewSet(append([]libraries.Library{std.New(dir)}, o.Libraries...)...),
	}
}

func (r *resolver) Resolve(ctx context.Context, source, constraint string) (libraries.Library, error) {
	if strings.HasPrefix(source, "builtin/") {
		return r.builtin.Resolve(ctx, source, constraint)
	}
	return r.Installer.Resolve(ctx, source, constraint)
}

// Libraries finds built-in libraries and plugins.
func (p *Project) Libraries() libraries.Resolver { return p.resolver }

// Installer finds, pins and copies plugins.
func (p *Project) Installer() *install.Installer { return p.resolver.Installer }
