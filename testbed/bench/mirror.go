package main

import (
	"archive/zip"
	"compress/flate"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
)

const (
	awsAddress = "registry.terraform.io/hashicorp/aws"
	platform   = runtime.GOOS + "_" + runtime.GOARCH
)

// A mirror serves the test bed's aws provider by the network mirror protocol. It uses TLS,
// since the peers take nothing else.
type mirror struct {
	server       *httptest.Server
	dir          string
	archiveBytes int64
	// env makes every tool install from the mirror alone.
	env []string
}

func startMirror(scratch, plugins string) (*mirror, error) {
	packages, _ := filepath.Glob(filepath.Join(plugins, awsAddress, "*", platform))
	if len(packages) != 1 {
		return nil, fmt.Errorf("%s has %d versions of %s, not one", plugins, len(packages), awsAddress)
	}
	version := filepath.Base(filepath.Dir(packages[0]))
	dir, err := os.MkdirTemp(scratch, "mirror")
	if err != nil {
		return nil, err
	}
	m := &mirror{dir: dir}
	m.archiveBytes, err = pack(packages[0], filepath.Join(dir, "aws.zip"))
	if err != nil {
		return nil, err
	}
	m.server = httptest.NewTLSServer(http.StripPrefix("/"+awsAddress, http.FileServer(http.Dir(dir))))
	for name, text := range map[string]string{
		"index.json":      fmt.Sprintf(`{"versions": {%q: {}}}`, version),
		version + ".json": fmt.Sprintf(`{"archives": {%q: {"url": "aws.zip"}}}`, platform),
		"cli.tfrc":        fmt.Sprintf("provider_installation {\n  network_mirror {\n    url = %q\n  }\n}\n", m.server.URL+"/"),
		"certificate.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: m.server.Certificate().Raw})),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			m.close()
			return nil, err
		}
	}
	m.env = []string{
		"ENGINE_PLUGIN_PATH=",
		"ENGINE_PLUGIN_MIRROR=" + m.server.URL + "/",
		"TF_CLI_CONFIG_FILE=" + filepath.Join(dir, "cli.tfrc"),
		"SSL_CERT_FILE=" + filepath.Join(dir, "certificate.pem"),
	}
	return m, nil
}

func (m *mirror) close() {
	m.server.Close()
	os.RemoveAll(m.dir)
}

// pack zips a folder, and returns the size of the archive.
func pack(dir, archive string) (size int64, err error) {
	file, err := os.Create(archive)
	if err != nil {
		return 0, err
	}
	w := zip.NewWriter(file)
	w.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, flate.BestSpeed) })
	packErr := errors.Join(w.AddFS(os.DirFS(dir)), w.Close())
	size, err = file.Seek(0, io.SeekCurrent)
	return size, errors.Join(packErr, err, file.Close())
}
