package lang_test

import (
	"context"
	"fmt"

	"github.com/engine/engine/cfg"
	"github.com/engine/engine/lang"
)

func ExampleCompile() {
	given, err := cfg.LoadInputs(cfg.InputOptions{Vars: []string{"replicas=3"}})
	if err != nil {
		fmt.Println(err)
		return
	}
	program, err := lang.Compile(context.Background(), lang.Options{
		Dir: "testdata/example", Inputs: given, Print: func(line string) { fmt.Println(line) },
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(program.Outputs[0].Name)
	// Output:
	// ["web-0", "web-1", "web-2"]
	// hosts
}
