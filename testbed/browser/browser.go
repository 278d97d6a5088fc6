// Package browser runs headless Chromium for tests, so that it contacts only the pages it is given.
package browser

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"
)

// Command returns Chromium with a profile of its own, and more arguments. It is killed when
// the test ends, or after some minutes.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("this test needs chromium on PATH; Debian's package is called chromium: %v", err)
	}
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--window-size=1400,900",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // it does not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, path, append(flags, args...)...)
	cmd.WaitDelay = 5 * time.Second
	return cmd
}
