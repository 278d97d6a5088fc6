package cli_test

import (
	"archive/zip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestModuleFromRegistry(t *testing.T) {
	mux := http.NewServeMux()
	for path, reply := range map[string]string{
		"/.well-known/terraform.json":       `{"modules.v1": "/m/"}`,
		"/m/org/net/any/versions":           `{"modules": [{"versions": [{"version": "1.0.0"}, {"version": "1.2.0"}, {"version": "2.0.0"}]}]}`,
		"/m/org/net/any/{version}/download": `{"location": "./module.zip"}`,
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) })
	}
	mux.HandleFunc("/m/org/net/any/{version}/module.zip", func(w http.ResponseWriter, r *http.Request) {
		archive := zip.NewWriter(w)
		defer archive.Close()
		if f, err := archive.Create("main.tf"); err == nil {
			fmt.Fprintf(f, `output "version" { value = %q }`, r.PathValue("version"))
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	testscript.Run(t, scriptParams("testdata/module_registry", func(env *testscript.Env) error {
		err := isolate(env)
		env.Setenv("ENGINE_REGISTRY", server.Listener.Addr().String())
		return err
	}))
}
