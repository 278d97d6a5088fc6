package main

import (
	"fmt"
	"strings"
)

// These are the tools, as -tools names them.
const (
	engine     = "engine"
	floorTool  = "floor"
	tofu       = "tofu"
	terraform  = "terraform"
	terragrunt = "terragrunt"
	// quiet ends the name of a peer that runs with TF_LOG_SDK=off.
	quiet = "-quiet"
)

// auto is the value of -parallelism with which the engine finds its own bound.
const auto = "auto"

var (
	toolNames = []string{engine, floorTool, tofu, terraform, tofu + quiet, terraform + quiet, terragrunt}
	// shipped are the tools that run one stack, as their users get them.
	shipped    = []string{engine, tofu, terraform}
	quietPeers = []string{tofu + quiet, terraform + quiet}
)

// label returns a tool's name in a table.
func label(tool string) string {
	if peer, ok := strings.CutSuffix(tool, quiet); ok {
		return label(peer) + ", quiet"
	}
	if tool == tofu {
		return "OpenTofu"
	}
	return strings.ToUpper(tool[:1]) + tool[1:]
}

// requires names a provider's source in full, so that every tool takes the same package.
func requires(provider string) string {
	return fmt.Sprintf("terraform {\n  required_providers {\n    %s = { source = \"registry.terraform.io/hashicorp/%[1]s\" }\n  }\n}\n", provider)
}
