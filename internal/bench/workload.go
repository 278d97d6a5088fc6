package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/engine/engine/internal/testbed"
)

var workloadNames = []string{"wide", "layered", "queue", "aws", "edit"}

// A workload is one stack, written for each kind of tool.
type workload struct {
	title     string
	star, hcl string
	floor     *floorJob // nil if the floor cannot run it
	planOnly  bool
	moto      bool
	// edit compares two ways in which the engine alone plans one edit.
	edit bool
}

func (w workload) phases() []string {
	switch {
	case w.planOnly:
		return phaseNames[:1]
	case w.edit:
		return []string{phaseNames[0], phaseNames[1], "full plan of the edit", "the same, -refresh=changed"}
	}
	return phaseNames
}

func makeWorkloads(names []string, sizes []int) ([]workload, error) {
	var all []workload
	sized := func(build func(int) workload, standard ...int) {
		if len(sizes) > 0 {
			standard = sizes
		}
		for _, n := range standard {
			all = append(all, build(n))
		}
	}
	for _, name := range names {
		switch name {
		case "wide":
			sized(wide, 1000, 3000)
		case "layered":
			sized(layered, 1000)
		case "edit":
			sized(oneEdit, 10000)
		case "queue":
			all = append(all, queue())
		case "aws":
			w, err := awsStack()
			if err != nil {
				return nil, err
			}
			all = append(all, w)
		}
	}
	return all, nil
}

func requires(provider string) string {
	return fmt.Sprintf("terraform {\n  required_providers {\n    %s = { source = \"registry.terraform.io/hashicorp/%[1]s\" }\n  }\n}\n", provider)
}

func wide(n int) workload {
	return workload{
		title: fmt.Sprintf("%d `null_resource`s", n),
		star:  fmt.Sprintf(`provider("null").resource.null_resource("r", for_each=%d, triggers={"a": each.key})`+"\n", n),
		hcl:   requires("null") + fmt.Sprintf("resource \"null_resource\" \"r\" {\n  count = %d\n  triggers = { a = count.index }\n}\n", n),
		floor: &floorJob{Source: "null", Type: "null_resource", Count: n, Arguments: `{"triggers": {"a": "1000"}}`},
	}
}

const editScript = `null, first = provider("null"), input("first", default="old")
for i in range(%d):
    null.resource.null_resource(("r", i), triggers={"a": i or first})
`

func oneEdit(n int) workload {
	return workload{title: fmt.Sprintf("One edit among %d", n), star: fmt.Sprintf(editScript, n), edit: true}
}

const layers = 20

const layeredScript = `null = provider("null")
made = []
for i in range(%d):
    width = %d
    if i < width:
        triggers = {"a": "x", "b": "y"}
    else:
        row = i - i %% width - width
        triggers = {"a": made[i - width].id, "b": made[row + (i + 1) %% width].id}
    made.append(null.resource.null_resource("r%%d" %% i, triggers=triggers))
`

// layered has each resource refer to two of the layer before it.
func layered(n int) workload {
	width := (n + layers - 1) / layers
	var hcl strings.Builder
	for i := range n {
		a, b := `"x"`, `"y"`
		if row := i - i%width - width; i >= width {
			a, b = fmt.Sprintf("null_resource.r%d.id", i-width), fmt.Sprintf("null_resource.r%d.id", row+(i+1)%width)
		}
		fmt.Fprintf(&hcl, "resource \"null_resource\" \"r%d\" {\n  triggers = { a = %s, b = %s }\n}\n", i, a, b)
	}
	return workload{
		title: fmt.Sprintf("%d in %d layers", n, (n+width-1)/width),
		star:  fmt.Sprintf(layeredScript, n, width),
		hcl:   requires("null") + hcl.String(),
		floor: &floorJob{Source: "null", Type: "null_resource", Count: n, Arguments: `{"triggers": {"a": "x", "b": "y"}}`},
	}
}

// awsSettings are valid as JSON, and so in Starlark and HCL too.
var awsSettings = [][2]string{
	{"region", `"us-east-1"`}, {"access_key", `"test"`}, {"secret_key", `"test"`},
	{"skip_credentials_validation", `"true"`}, {"skip_metadata_api_check", `"true"`},
	{"skip_region_validation", `"true"`}, {"skip_requesting_account_id", `"true"`},
}

func spellSettings(format, separator string) string {
	var parts []string
	for _, s := range awsSettings {
		parts = append(parts, fmt.Sprintf(format, s[0], s[1]))
	}
	return strings.Join(parts, separator)
}

func queue() workload {
	return workload{
		title: "One `aws_sqs_queue`", planOnly: true, moto: true,
		star: `provider("aws", ` + spellSettings("%s=%s", ", ") + `).resource.sqs_queue("jobs", name="jobs")` + "\n",
		hcl: requires("aws") + "provider \"aws\" {\n" + spellSettings("  %s = %s\n", "") + "}\n" +
			"resource \"aws_sqs_queue\" \"jobs\" {\n  name = \"jobs\"\n}\n",
		floor: &floorJob{
			Source: "aws", Config: "{" + spellSettings("%q: %s", ", ") + "}",
			Type: "aws_sqs_queue", Count: 1, Arguments: `{"name": "jobs"}`,
		},
	}
}

// awsStack is the test bed's, less the resources for which the provider only sleeps.
func awsStack() (w workload, err error) {
	w = workload{title: "The aws stack on moto", moto: true}
	for name, text := range map[string]*string{"main.star": &w.star, "main.tf": &w.hcl} {
		data, err := os.ReadFile(filepath.Join(testbed.Dir(), "stacks", "aws", name))
		if err != nil {
			return w, err
		}
		*text = strings.Join(slices.DeleteFunc(strings.Split(string(data), "\n\n"), func(paragraph string) bool {
			return strings.Contains(paragraph, "sqs_queue") || strings.Contains(paragraph, "route53_")
		}), "\n\n")
	}
	return w, nil
}
