package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/urfave/cli/v3"
)

func TestEveryCommandHasAnExampleAndIsInTheManual(t *testing.T) {
	page, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	var check func(cmd *cli.Command, path string)
	check = func(cmd *cli.Command, path string) {
		_, examples, _ := strings.Cut(cmd.Description, "Examples:")
		if !strings.Contains(examples, path) {
			t.Errorf("the help of %q has no example of it", path)
		}
		if name := strings.TrimPrefix(path, "engine "); !strings.Contains(string(page), "`"+name) {
			t.Errorf("docs/cli.md lacks the command %q", name)
		}
		for _, flag := range cmd.Flags {
			if name := flag.Names()[0]; !strings.Contains(string(page), "`-"+name) {
				t.Errorf("docs/cli.md lacks the flag -%s of %q", name, path)
			}
		}
		for _, sub := range cmd.Commands {
			check(sub, path+" "+sub.Name)
		}
	}
	check((&app{}).root(), "engine")
}
