package lang_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/engine/engine/lang"
	"github.com/engine/engine/libraries"
)

var (
	examplePattern = regexp.MustCompile("(?s)```python\n(.*?)```")
	filePattern    = regexp.MustCompile(`^# (\S+\.star)\n`)
	printedPattern = regexp.MustCompile(`(?m)^print\(.*\)  # (.*)$`)
	pluginPattern  = regexp.MustCompile(`\bprovider\(|\baws\.`)
)

// runExamples compiles the examples of a page that need plugins, or those that do
// not. A comment after a print is what it must print, and an example that starts
// with the name of a file is that file for those after it.
func runExamples(t *testing.T, page string, plugins bool, resolver libraries.Resolver) {
	text, err := os.ReadFile(filepath.Join("..", "docs", page))
	if err != nil {
		t.Fatal(err)
	}
	opts, ran := options(t, ""), 0
	opts.Libraries = resolver
	for i, match := range examplePattern.FindAllStringSubmatch(string(text), -1) {
		script, name := match[1], lang.MainFile
		if file := filePattern.FindStringSubmatch(script); file != nil {
			name = file[1]
		} else if pluginPattern.MatchString(script) != plugins {
			continue
		} else if plugins && !strings.Contains(script, "provider(") {
			script = "aws = provider(\"aws\")\n" + script
		}
		path := filepath.Join(opts.Dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(script), 0o600)); err != nil {
			t.Fatal(err)
		}
		if name == lang.MainFile {
			t.Run(fmt.Sprint(page, "/", i+1), func(t *testing.T) { runExample(t, opts, script) })
			ran++
		}
	}
	if ran == 0 {
		t.Errorf("%s has no such example", page)
	}
}

func runExample(t *testing.T, opts lang.Options, script string) {
	var got, want []string
	opts.Print = func(line string) { got = append(got, line) }
	for _, match := range printedPattern.FindAllStringSubmatch(script, -1) {
		want = append(want, match[1])
	}
	if _, err := lang.Compile(t.Context(), opts); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s\nprinted %q, want %q\nerror: %v", script, got, want, err)
	}
}

func TestExamplesInTheManual(t *testing.T) {
	for _, page := range []string{"language.md", "lifecycle.md", "refactoring.md"} {
		runExamples(t, page, false, resolver{})
	}
}
