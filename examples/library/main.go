// Command library is the engine with the flags library built in.
package main

import (
	"github.com/engine/engine/cmd/cli"
	"github.com/engine/engine/examples/library/flags"
)

func main() { cli.Main(flags.Library) }
