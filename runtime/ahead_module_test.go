package runtime_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/engine/engine/lang/hclload"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime"
)

// loadAlone loads a module that uses only the fake library. child lies in the folder ./child.
func (s *stack) loadAlone(module, child string) *ir.Program {
	s.Helper()
	const required = `
terraform {
  required_providers {
    fake = { source = "builtin/fake" }
  }
}
`
	for dir, text := range map[string]string{s.Dir: module, filepath.Join(s.Dir, "child"): child} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			s.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(required+text), 0o600); err != nil {
			s.Fatal(err)
		}
	}
	program, err := hclload.Load(s.Context(), hclload.Options{Dir: s.Dir, Libraries: s.Libraries})
	if err != nil {
		s.Fatalf("load: %v", err)
	}
	return program
}

// TestModulesAreReadAhead covers what only Terraform's language can say.
func TestModulesAreReadAhead(t *testing.T) {
	const withMeta = `
terraform {
  provider_meta "fake" { login = "%s" }
}
resource "fake_thing" "a" {}
resource "fake_thing" "b" { uses = [fake_thing.a.id] }
`
	const withMembers = `
provider "fake" {
  alias    = "by"
  for_each = toset(["east", "west"])
  login    = each.key
}
resource "fake_thing" "a" {
  for_each = toset(["east", "west"])
  provider = fake.by[each.key]
}
resource "fake_thing" "b" {
  provider = fake.by["%s"]
  uses     = [fake_thing.a["east"].id]
}
`
	const orphan = `resource "fake_thing" "c" { uses = [fake_thing.b.id] }`
	const caller = `
resource "fake_thing" "first" {}
module "m" {
  source = "./child"
  login  = fake_thing.first.id
}
`
	child := `variable "login" {}` + fmt.Sprintf(withMeta, "${var.login}")
	for name, test := range map[string]struct {
		before, after string
		trips         []int
		// reads has the address, the login and the provider_meta of each read.
		reads []string
	}{
		"a provider_meta": {
			before: fmt.Sprintf(withMeta, "old") + orphan, after: fmt.Sprintf(withMeta, "new"),
			trips: []int{3}, reads: []string{"a - [new]", "b - [new]", "c - [new]"},
		},
		"a provider_meta that needs an object": {
			before: caller, after: caller,
			trips: []int{1, 1, 1}, reads: []string{"first - -", "module.m.a - [id1]", "module.m.b - [id1]"},
		},
		"a provider with for_each": {
			before: fmt.Sprintf(withMembers, "east"), after: fmt.Sprintf(withMembers, "east"),
			trips: []int{3}, reads: []string{`a["east"] east -`, `a["west"] west -`, "b east -"},
		},
		"an object that changes its member": {
			before: fmt.Sprintf(withMembers, "east"), after: fmt.Sprintf(withMembers, "west"),
			trips: []int{3, 1}, reads: []string{`a["east"] east -`, `a["west"] west -`, "b east -", "b west -"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newStack(t, t.TempDir())
				s.Libraries = libraries.NewSet(newWitness(s.cloud))
				if _, err := s.ApplyPlan(s.Context(), s.plan(s.loadAlone(test.before, child), runtime.PlanOptions{})); err != nil {
					t.Fatal(err)
				}
				l := newLink(s)
				program := s.loadAlone(test.after, child)
				var err error
				l.serve(func() { _, err = s.Plan(s.Context(), program, runtime.PlanOptions{}) })
				if err != nil {
					t.Fatal(err)
				}
				var reads []string
				for r := range l.reads {
					reads = append(reads, strings.ReplaceAll(r.address, "fake_thing.", "")+" "+r.login+" "+r.meta)
				}
				slices.Sort(reads)
				if !slices.Equal(l.trips, test.trips) || !slices.Equal(reads, test.reads) {
					t.Errorf("the round trips %v carried %q, want %v and %q", l.trips, reads, test.trips, test.reads)
				}
			})
		})
	}
}
