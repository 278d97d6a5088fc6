//go:build unix

package lsp_test

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"go.lsp.dev/protocol"
	"golang.org/x/sys/unix"

	"github.com/engine/engine/cmd/internal/lsp"
)

func TestACheckThatCannotBeCancelledHoldsUpNoOther(t *testing.T) {
	e := start(t, nil)
	pipe := filepath.Join(e.dir, "pipe")
	e.check(syscall.Mkfifo(pipe, 0o600))
	e.edit("main.star", `fn.file("pipe")`)
	// This returns once the script has opened the pipe, from which it then gets nothing.
	writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
	e.check(err)
	defer writer.Close()
	e.expect("main.star", "nothing", `error 1 <nothing> .*`)
}

func TestAScriptCannotReadTheEditorsMessages(t *testing.T) {
	e := start(t, map[string]string{"messages": "hello"})
	messages, err := os.Open(filepath.Join(e.dir, "messages"))
	e.check(err)
	defer messages.Close()
	e.check(unix.Dup2(int(messages.Fd()), syscall.Stdin))
	in, err := lsp.TakeStdin()
	e.check(err)
	defer in.Close()
	e.expect("main.star", `fail("<%s>" % fn.file("/dev/stdin"))`, `error 1 <fail> .*<>`)
	if got, err := io.ReadAll(in); string(got) != "hello" {
		t.Errorf("the server got %q, %v", got, err)
	}
}

func TestAProviderThatFailsIsStartedAgainOnlyAfterASave(t *testing.T) {
	e := start(t, nil)
	program := "plugins/registry.opentofu.org/testing/bad/1.0.0/" + runtime.GOOS + "_" + runtime.GOARCH + "/terraform-provider-bad"
	e.write(program, "#!/bin/sh\necho >>starts\n")
	e.check(os.Chmod(filepath.Join(e.dir, program), 0o700))
	t.Setenv("ENGINE_PLUGIN_PATH", filepath.Join(e.dir, "plugins"))
	startsAfter := func(text, line string) int {
		e.expect("main.star", text+`provider("testing/bad")`, `error `+line+` <provider> cannot start provider.*`)
		starts, err := os.ReadFile(filepath.Join(e.dir, "starts"))
		e.check(err)
		return len(starts)
	}
	first := startsAfter("", "1")
	if got := startsAfter("\n", "2"); got != first {
		t.Errorf("an edit took the starts from %d to %d", first, got)
	}
	e.notify("textDocument/didSave", e.params("main.star", protocol.Position{}))
	if got := startsAfter("", "1"); got == first {
		t.Error("a save did not start it again")
	}
}

func TestReferencesInAProjectThatIsOpenedThroughALink(t *testing.T) {
	e := start(t, nil)
	project := t.TempDir()
	e.check(os.Symlink(project, filepath.Join(e.dir, "link")))
	e.write("link/main.star", "")
	e.write("link/a_test.star", `load("lib.star", "size")`)
	var found []protocol.Location
	e.ask("references", "link/lib.star", "si‸ze = 1", &found)
	if len(found) != 1 || e.place(found[0]) != `link/a_test.star:1 "size"` {
		t.Errorf("got %v", found)
	}
}
