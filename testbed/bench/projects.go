package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

const (
	resourcesPerProject = 20
	projectsPerLayer    = 6
)

// timeProjects times projects in layers. Each reads an output of two in the layer above, and
// has a chain of null_resources that begins with those and ends in its own output.
//
// Terragrunt can plan a project whose upstreams have no state only with mock values, and such
// a plan must not be applied. So here neither tool applies a saved plan.
func timeProjects(ctx context.Context, b *bench) (*table, error) {
	n := b.size(30)
	var all []contender
	for _, tool := range b.pickTools([]string{engine, terragrunt}) {
		open := engineProjects
		if tool == terragrunt {
			open = terragruntProjects
		}
		c, err := open(ctx, b, n)
		if err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	if err := b.takeTurns(ctx, commandsOf(all)); err != nil {
		return nil, err
	}
	t := newTable(fmt.Sprintf("%d projects of %d `null_resource`s", n, resourcesPerProject), []string{"Phase", "Tool"}, "Wall s", "Engine's speed-up")
	for i, phase := range []string{"Plan from nothing", "Plan and apply", "No-change plan"} {
		for _, c := range all {
			t.add(phase, label(c.tool), b.wall(c.phases[i]), speedUp(phaseOf(all, engine, i), c.phases[i]))
		}
	}
	return t, nil
}

func engineProjects(ctx context.Context, b *bench, n int) (contender, error) {
	files := map[string]string{}
	for i := range n {
		addScriptProject(files, i)
	}
	f, err := b.newFolder(engine, files)
	if err != nil {
		return contender{}, err
	}
	spell := func(words ...string) []string {
		return append(words, "-all", "-no-color", "-parallelism="+b.parallelism)
	}
	return projectPhases(f, "engine.state", spell), f.run(ctx, spell("validate")...)
}

func terragruntProjects(ctx context.Context, b *bench, n int) (contender, error) {
	const mirror = "../mirror.tfrc"
	files := map[string]string{
		mirror: fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", b.getenv("ENGINE_PLUGIN_PATH")),
	}
	for i := range n {
		addTerragruntUnit(files, i)
	}
	f, err := b.newFolder(terragrunt, files)
	if err != nil {
		return contender{}, err
	}
	f.env = append(f.env, "TG_TF_PATH="+b.program(tofu), "TF_CLI_CONFIG_FILE="+f.path(mirror))
	// Providers come from a folder, so init needs no shared cache. OpenTofu 1.11.5 has crashed with both.
	f.env = append(f.env, "TG_NO_AUTO_PROVIDER_CACHE_DIR=true")
	// Its bound is on projects, each of which then runs ten steps at once.
	flags := []string{"run", "--all", "--non-interactive", "--no-color", "--parallelism=" + b.parallelism, "--"}
	spell := func(words ...string) []string { return slices.Concat(flags, words) }
	c := projectPhases(f, "states", spell)
	runOnce(c.phases...)
	return c, f.run(ctx, spell("init")...)
}

func projectPhases(f *folder, state string, spell func(words ...string) []string) contender {
	plan := f.command(statusChanges, spell("plan", "-detailed-exitcode", "-out=plan.bin")...)
	plan.before = func() error { return f.remove(state) }
	return contender{f.tool, []*command{
		plan,
		f.command(0, spell("apply", "-auto-approve")...),
		f.command(0, spell("plan", "-detailed-exitcode")...),
	}}
}

func projectName(i int) string { return fmt.Sprintf("p%02d", i) }

// upstreamsOf returns the projects that project i reads.
func upstreamsOf(i int) []string {
	row := i - i%projectsPerLayer - projectsPerLayer
	if row < 0 {
		return nil
	}
	return []string{projectName(i - projectsPerLayer), projectName(row + (i+1)%projectsPerLayer)}
}

func addScriptProject(files map[string]string, i int) {
	name := projectName(i)
	reads := []string{`"x"`}
	for _, upstream := range upstreamsOf(i) {
		reads = append(reads, fmt.Sprintf("project(%q).id", "../"+upstream))
	}
	files[name+"/default.stack.toml"] = fmt.Sprintf("[state]\nurl = %q\n", "file:../engine.state/"+name)
	files[name+"/main.star"] = fmt.Sprintf(`resource = provider("null").resource.null_resource
last = %s
for i in range(%d):
    last = resource("r%%d" %% i, triggers={"a": last}).id
output("id", last)
`, strings.Join(reads, " + "), resourcesPerProject)
}

func addTerragruntUnit(files map[string]string, i int) {
	name := projectName(i)
	var unit, module strings.Builder
	fmt.Fprintf(&unit, `remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_terragrunt_dir()}/../states/%s.tfstate" }
}
`, name)
	seed := "x"
	for _, upstream := range upstreamsOf(i) {
		fmt.Fprintf(&unit, "dependency %q {\n  config_path  = %q\n  mock_outputs = { id = \"mock\" }\n}\n", upstream, "../"+upstream)
		seed += "${dependency." + upstream + ".outputs.id}"
	}
	fmt.Fprintf(&unit, "inputs = { seed = %q }\n", seed)

	module.WriteString(requires("null") + "variable \"seed\" {\n  type = string\n}\n")
	last := "var.seed"
	for r := range resourcesPerProject {
		fmt.Fprintf(&module, "resource \"null_resource\" \"r%d\" {\n  triggers = { a = %s }\n}\n", r, last)
		last = fmt.Sprintf("null_resource.r%d.id", r)
	}
	fmt.Fprintf(&module, "output \"id\" {\n  value = %s\n}\n", last)
	files[name+"/terragrunt.hcl"] = unit.String()
	files[name+"/main.tf"] = module.String()
}
