// Package testbed gives acceptance tests real providers, peers and services, all
// on loopback. It installs them on first use, and fails a test if it cannot.
package testbed

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// started is the folder in which the process began, before any test could leave it.
var started, _ = os.Getwd()

// Dir returns the folder that holds the test bed's scripts and stacks. It looks
// above the folder of the test, since -trimpath leaves no path in the binary.
func Dir() string {
	for root := started; root != filepath.Dir(root); root = filepath.Dir(root) {
		dir := filepath.Join(root, "testbed")
		if _, err := os.Stat(filepath.Join(dir, "services.sh")); err == nil {
			return dir
		}
	}
	panic("the test bed must be used from within the repository, not from " + started)
}

// Install installs the test bed if need be, and returns the variables that put
// it in reach, as NAME=value. It serves callers that have no test.
func Install() ([]string, error) {
	env, err := install()
	return slices.Clone(env), err
}

var install = sync.OnceValues(func() ([]string, error) {
	script, err := run(nil, "bash", filepath.Join(Dir(), "install.sh"))
	if err != nil {
		return nil, err
	}
	// A program built with the race detector otherwise sleeps for a second as it exits.
	return exported(script+"\nexport GORACE=atexit_sleep_ms=0", "PATH="+os.Getenv("PATH"))
})

// Env returns PATH, ENGINE_PLUGIN_PATH and the switches that keep tools offline.
func Env(t testing.TB) []string {
	t.Helper()
	env, err := Install()
	if err != nil {
		t.Fatalf("installing the test bed: %v", err)
	}
	return env
}

// PluginPath returns the folder of real providers.
func PluginPath(t testing.TB) string {
	t.Helper()
	return lookup(Env(t), "ENGINE_PLUGIN_PATH")
}

// Tool returns the path of a program such as "tofu", "terraform" or "psql".
func Tool(t testing.TB, name string) string {
	t.Helper()
	for _, dir := range filepath.SplitList(lookup(Env(t), "PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	t.Fatalf("%s is neither in the test bed nor on PATH", name)
	return ""
}

// A Service is a running server.
type Service struct {
	// Env holds the variables that point a client at it, as NAME=value.
	Env []string

	name, dir string
	t         testing.TB
	stop      sync.Once
}

// Start runs one of the services of services.sh, such as "s3", empty, until the test ends.
func Start(t testing.TB, name string) *Service {
	t.Helper()
	s, err := Launch(name)
	if err != nil {
		t.Fatal(err)
	}
	s.t = t
	t.Cleanup(s.Stop)
	return s
}

// Launch is [Start] for a caller that has no test, and calls [Service.Close].
func Launch(name string) (*Service, error) {
	// Not t.TempDir, whose mode keeps out the user that PostgreSQL runs as.
	dir, err := os.MkdirTemp("", "engine-"+name)
	if err != nil {
		return nil, err
	}
	s := &Service{name: name, dir: dir}
	if err := s.start(); err != nil {
		return nil, errors.Join(fmt.Errorf("starting %s: %w", name, err), s.Close())
	}
	return s, nil
}

func (s *Service) start() error {
	if err := os.Chmod(s.dir, 0o755); err != nil {
		return err
	}
	if err := s.control("start"); err != nil {
		return err
	}
	script, err := os.ReadFile(filepath.Join(s.dir, s.name+".env"))
	if err == nil {
		s.Env, err = exported(string(script))
	}
	return err
}

// Getenv returns one variable of Env.
func (s *Service) Getenv(name string) string { return lookup(s.Env, name) }

// PID returns the process of a service that has only one, named as the service is, such as moto.
func (s *Service) PID() (string, error) {
	record, err := os.ReadFile(filepath.Join(s.dir, s.name, s.name+".pid"))
	pid, _, _ := strings.Cut(string(record), " ")
	return pid, err
}

// Stop ends the service and deletes its data. It may be called early.
func (s *Service) Stop() {
	if err := s.Close(); err != nil {
		s.t.Errorf("stopping %s: %v", s.name, err)
	}
}

// Close is [Service.Stop] for a service from [Launch].
func (s *Service) Close() (err error) {
	s.stop.Do(func() {
		err = s.control("stop")
		os.RemoveAll(s.dir)
	})
	return err
}

func (s *Service) control(verb string) error {
	env, err := Install()
	if err == nil {
		_, err = run(append(os.Environ(), env...), "bash", filepath.Join(Dir(), "services.sh"), verb, s.name, s.dir)
	}
	return err
}

// exported returns the variables that a shell script exports, on top of env.
func exported(script string, env ...string) ([]string, error) {
	out, err := run(append([]string{}, env...), "bash", "--norc", "-c", script+"\nexec /usr/bin/env -0 -u PWD -u SHLVL -u _")
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00"), err
}

func run(env []string, name string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Stderr = env, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, &stderr)
	}
	return string(out), nil
}

func lookup(env []string, name string) string {
	for _, pair := range env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}
