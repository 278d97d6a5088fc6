// Engine plans and applies infrastructure that a Starlark script declares.
package main

import "github.com/engine/engine/cmd/cli"

func main() { cli.Main() }
