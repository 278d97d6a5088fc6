package tflower_test

import (
	"context"
	"errors"
	"maps"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/engine/engine/lang/internal/tflower"
	"github.com/engine/engine/libraries"
)

// A slowResolver notes how long after its start each source was asked for.
type slowResolver struct {
	start time.Time
	mu    sync.Mutex
	asked map[string]time.Duration
}

func (r *slowResolver) Resolve(_ context.Context, source, _ string) (libraries.Library, error) {
	r.mu.Lock()
	_, again := r.asked[source]
	r.asked[source] = time.Since(r.start)
	r.mu.Unlock()
	if again {
		return nil, errors.New("asked twice")
	}
	time.Sleep(time.Second)
	return fake{source: source}, nil
}

func TestProvidersThatAreUsedLoadAtOnce(t *testing.T) {
	opts := options(t, `
terraform {
  required_providers {
    unused = { source = "hashicorp/unused" }
  }
}
provider "a" {}
resource "x_thing" "r" { provider = b }
module "plain" { source = "./plain" }
module "given" {
  source    = "./given"
  providers = { d = a }
}
`, "plain/main.tf", `resource "x_thing" "r" { provider = c }`, "given/main.tf", `resource "x_thing" "r" { provider = d }`)
	synctest.Test(t, func(t *testing.T) {
		resolver := &slowResolver{start: time.Now(), asked: map[string]time.Duration{}}
		opts.Libraries = resolver
		if _, err := tflower.Load(t.Context(), opts); err != nil {
			t.Fatal(err)
		}
		want := map[string]time.Duration{"hashicorp/a": 0, "hashicorp/b": 0, "hashicorp/c": 0}
		if !maps.Equal(resolver.asked, want) {
			t.Errorf("asked for %v, want %v", resolver.asked, want)
		}
	})
}
