package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/engine/engine/testbed"
)

// A stack is the same resources, written for each kind of tool.
type stack struct {
	title     string
	star, hcl string
	floor     *floorJob // nil if the floor cannot run it
}

// filesFor returns the script for the engine, and the Terraform configuration for a peer.
func (s stack) filesFor(tool string) map[string]string {
	if tool == engine {
		return map[string]string{"main.star": s.star}
	}
	return map[string]string{"main.tf": s.hcl}
}

// nulls is a shape of null_resources that every tool can run.
func nulls(title string, s shape, n int, hcl, floorTriggers string) stack {
	return stack{
		title: title, star: s.of(plugin, n), hcl: requires("null") + hcl,
		floor: &floorJob{Source: "null", Type: "null_resource", Count: n, Arguments: `{"triggers": ` + floorTriggers + `}`},
	}
}

// wide has a declaration for each resource.
func wide(n int) stack {
	var hcl strings.Builder
	for i := range n {
		fmt.Fprintf(&hcl, "resource \"null_resource\" \"r%d\" {\n  triggers = { a = \"%[1]d\" }\n}\n", i)
	}
	return nulls(fmt.Sprintf("%d `null_resource`s", n), wideShape, n, hcl.String(), `{"a": "1000"}`)
}

// counted has one declaration for all, which costs the peers less.
func counted(n int) stack {
	hcl := fmt.Sprintf("resource \"null_resource\" \"r\" {\n  count = %d\n  triggers = { a = count.index }\n}\n", n)
	return nulls(fmt.Sprintf("%d from one `count`", n), countedShape, n, hcl, `{"a": "1000"}`)
}

// layered has each resource refer to two of the layer before it.
func layered(n int) stack {
	width := (n-1)/layers + 1
	var hcl strings.Builder
	for i := range n {
		a := `"x"`
		b := `"y"`
		if row := i - i%width - width; row >= 0 {
			a = fmt.Sprintf("null_resource.r%d.id", i-width)
			b = fmt.Sprintf("null_resource.r%d.id", row+(i+1)%width)
		}
		fmt.Fprintf(&hcl, "resource \"null_resource\" \"r%d\" {\n  triggers = { a = %s, b = %s }\n}\n", i, a, b)
	}
	return nulls(fmt.Sprintf("%d in %d layers", n, (n-1)/width+1), layeredShape, n, hcl.String(), `{"a": "x", "b": "y"}`)
}

func queue() stack {
	return stack{
		title: "One `aws_sqs_queue`",
		star:  `provider("aws", ` + spellSettings("%s=%s", ", ") + `).resource.sqs_queue("jobs", name="jobs")` + "\n",
		hcl:   awsProvider() + "resource \"aws_sqs_queue\" \"jobs\" {\n  name = \"jobs\"\n}\n",
		floor: &floorJob{
			Source: "aws", Config: "{" + spellSettings("%q: %s", ", ") + "}",
			Type: "aws_sqs_queue", Count: 1, Arguments: `{"name": "jobs"}`,
		},
	}
}

// awsStack is the test bed's, less the resources for which the provider only sleeps.
func awsStack() (s stack, err error) {
	s = stack{title: "The aws stack on moto"}
	for name, text := range map[string]*string{"main.star": &s.star, "main.tf": &s.hcl} {
		data, err := os.ReadFile(filepath.Join(testbed.Dir(), "stacks", "aws", name))
		if err != nil {
			return s, err
		}
		*text = strings.Join(slices.DeleteFunc(strings.Split(string(data), "\n\n"), func(paragraph string) bool {
			return strings.Contains(paragraph, "sqs_queue") || strings.Contains(paragraph, "route53_")
		}), "\n\n")
	}
	return s, nil
}
