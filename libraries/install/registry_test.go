package install

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/engine/engine/stateref"
	"github.com/engine/engine/testbed/testprovider"
	"github.com/engine/engine/testbed/testregistry"
)

func TestFirstRunDownloadsAndTheSecondAsksNothing(t *testing.T) {
	f := newFixture(t, "1.0.0")
	name, content, err := testprovider.Program("6.0.0")
	f.check(err)
	f.Publish("1.0.0", hostPlatform, testregistry.Zip(t, name, string(content)))
	var progress []Progress
	f.opts.Progress = func(p Progress) { progress = append(progress, p) }

	in := New(f.opts)
	defer in.Close()
	library, err := in.Resolve(t.Context(), source, "")
	f.check(err)
	catalog, err := library.Catalog(t.Context())
	f.check(err)
	if types := catalog.Types(stateref.Data); !slices.Equal(types, []string{"test_echo"}) {
		t.Errorf("the installed provider has data sources %q", types)
	}
	if last := progress[len(progress)-1]; progress[0].Done || !last.Done || last.Failed || last.Bytes != last.Total {
		t.Errorf("progress = %+v", progress)
	}
	if hashes := f.lockedHashes(); len(hashes) != 3 || hashes[0] != library.Info().Digest {
		t.Errorf("locked %q, want the content hash and both platforms' archive hashes", hashes)
	}

	f.TakeRequests()
	f.Publish("2.0.0", hostPlatform, testregistry.Zip(t, program, "newer"))
	if again := f.gets("", "1.0.0"); again != library.Info() || len(f.TakeRequests()) > 0 || len(f.warnings) > 0 {
		t.Errorf("the second run gave %+v, made requests or warned: %q", again, f.warnings)
	}
}

func tamper(suffix string, change func([]byte) []byte) func(*fixture) {
	return func(f *fixture) {
		f.Tamper = func(path string, body []byte) []byte {
			if strings.Contains(path, suffix) {
				return change(body)
			}
			return body
		}
	}
}

func replace(pattern, with string) func([]byte) []byte {
	return func(body []byte) []byte {
		return fmt.Appendf(nil, "%-*s", len(body), regexp.MustCompile(pattern).ReplaceAll(body, []byte(with)))
	}
}

func publishEntry(header zip.FileHeader) func(*fixture) {
	return func(f *fixture) {
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		_, err := archive.CreateRaw(&header)
		f.check(err)
		f.check(archive.Close())
		f.Publish("1.0.0", hostPlatform, data.Bytes())
	}
}

func TestBadPackagesAreRefusedAndLeaveNothing(t *testing.T) {
	flipLast := func(body []byte) []byte { return append(body[:len(body)-1], ^body[len(body)-1]) }
	link := zip.FileHeader{Name: program}
	link.SetMode(fs.ModeSymlink)
	for name, c := range map[string]struct {
		spoil func(*fixture)
		want  string
	}{
		"bad signature":     {tamper(".sig", flipLast), "signature of its checksums is not valid"},
		"altered sums":      {tamper("SUMS", replace(otherPlatform, "plan9_mipz")), "signature of its checksums is not valid"},
		"no key":            {tamper("/download/", replace("gpg_public_keys", "other")), "no signing key"},
		"unsigned checksum": {tamper("/download/", replace(`"shasum":"....`, `"shasum":"0000`)), "not the one that was signed"},
		"altered archive":   {tamper(".zip", flipLast), "does not match its published checksum"},
		"cut off":           {tamper(".zip", func(b []byte) []byte { return b[:40] }), "cut off after 40 bytes"},
		"gone archive":      {tamper("/download/", replace("archive.zip", "missing.zip")), "missing.zip: not found"},
		"not JSON":          {tamper("/versions", replace("{", "<")), "not the JSON expected"},
		"old protocol":      {tamper("/versions", replace(`"[56]\.0"`, `"4.0"`)), "speaks protocol 5 or 6"},
		"no service":        {tamper("terraform.json", replace("providers", "modules")), "does not offer the providers.v1 service"},
		"not a zip":         {func(f *fixture) { f.Publish("1.0.0", hostPlatform, []byte("text")) }, "archive is damaged"},
		"escaping path":     {publishEntry(zip.FileHeader{Name: "../../../../escaped"}), "leaves the package's folder"},
		"absolute path":     {publishEntry(zip.FileHeader{Name: "/escaped"}), "leaves the package's folder"},
		"link":              {publishEntry(link), "is a link or a device"},
		"too large":         {publishEntry(zip.FileHeader{Name: program, UncompressedSize64: 9 << 30}), "over the size limit"},
		"no program":        {publishEntry(zip.FileHeader{Name: program + "s"}), "holds no program"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "1.0.0")
			c.spoil(f)
			f.refuses("", c.want)
			if left := append(f.cached("*"), f.lockedHashes()...); len(left) > 0 {
				t.Errorf("left behind: %q", left)
			}
		})
	}
}

func TestRepublishedPackageIsRefused(t *testing.T) {
	f := newFixture(t, "1.0.0")
	first := f.gets("", "1.0.0")
	f.Publish("1.0.0", hostPlatform, testregistry.Zip(t, program, "changed"))
	f.opts.CacheDir = t.TempDir()
	f.refuses("", "matches no hash in engine.lock.toml")
	if left := f.cached("*"); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
	f.opts.Upgrade = true
	if f.gets("", "1.0.0") == first {
		t.Error("an upgrade kept the old package")
	}
	f.warned("a hash that was not locked before")
}

func TestExpiredKeyWarnsButStillVerifies(t *testing.T) {
	f := newFixture(t, "1.0.0")
	f.NewKey(time.Now().Add(-48*time.Hour), time.Hour)
	tamper("SUMS", replace(otherPlatform, "plan9_mipz"))(f)
	f.refuses("", "signature of its checksums is not valid")
	f.Tamper = nil
	f.gets("", "1.0.0")
	f.warned("key that has expired")
}

func TestTokensReachOnlyTheRegistry(t *testing.T) {
	f := newFixture(t, "1.0.0", "2.0.0")
	f.Token = "hunter2"
	variable := "TF_TOKEN_" + strings.NewReplacer(".", "_", ":", "_").Replace(f.Host)
	f.refuses("", "set "+variable)
	saved := f.write(fmt.Sprintf(`{"credentials":{%q:{"token":"hunter2"}}}`, f.Host), os.Getenv("HOME"), ".terraform.d", "credentials.tfrc.json")
	f.gets("1.0.0", "1.0.0")

	f.opts.Upgrade = true
	f.write(`{"token": hunter2`, saved)
	f.refuses("", "cannot be read as JSON credentials")
	t.Setenv(variable, "hunter2")
	f.gets("", "2.0.0")
}

func TestConcurrentRunsShareOneDownload(t *testing.T) {
	f := newFixture(t, "1.0.0")
	var runs sync.WaitGroup
	for range 6 {
		opts := Options{Dir: t.TempDir(), CacheDir: f.opts.CacheDir}
		runs.Go(func() {
			if _, err := New(opts).Resolve(t.Context(), source, ""); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	if n, entries := f.downloads(), f.cached("*"); n != 1 || len(entries) != 1 {
		t.Errorf("%d downloads made %q", n, entries)
	}
}

func TestACacheRestoredWithoutModesIsRepaired(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	f := newFixture(t, "1.0.0")
	f.gets("", "1.0.0")
	cached := filepath.Join(f.cached("test_*")[0], "files", program)
	f.check(os.Chmod(cached, 0o644))
	f.gets("", "1.0.0")
	if info, err := os.Stat(cached); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("the program cannot be run: %v, %v", info, err)
	}
}

func TestDamagedCacheIsRepaired(t *testing.T) {
	f := newFixture(t, "1.0.0")
	first := f.gets("", "1.0.0")
	staged := release{source, "1.0.0", hostPlatform}.cacheName()
	for _, file := range []string{"files/" + program, "files/added", receiptName} {
		f.write("damage", f.cached("test_*")[0], file)
		f.write("from a killed run", f.opts.CacheDir, "providers", ".partial_"+staged, "entry", "files", program)
		f.TakeRequests()
		if info := f.gets("", "1.0.0"); info != first || f.downloads() != 1 || len(f.cached("*")) != 1 {
			t.Errorf("after damage to %s: %+v, cache %q", file, info, f.cached("*"))
		}
	}
}
