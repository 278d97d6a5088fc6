package main

import (
	"fmt"
	"strings"
)

// A library is where the resources of a shape come from.
type library struct {
	name string
	// constructor and argument spell a resource that holds a dict of strings.
	constructor, argument string
}

var (
	plugin    = library{"`null_resource`s", `provider("null").resource.null_resource`, "triggers"}
	inProcess = library{"`std.resource.value`s", "std.resource.value", "input"}
)

// A shape is a script that declares N resources with `resource`, and gives each a dict as ARGUMENT.
type shape struct{ name, script string }

func (s shape) of(l library, n int) string {
	return fmt.Sprintf("N, resource = %d, %s\n", n, l.constructor) + strings.ReplaceAll(s.script, "ARGUMENT", l.argument)
}

const layers = 20

var (
	wideShape = shape{"wide", `
for i in range(N):
    resource("r%d" % i, ARGUMENT={"a": str(i)})
`}
	countedShape = shape{"counted", `
resource("r", for_each=N, ARGUMENT={"a": each.key})
`}
	layeredShape = shape{"layered", fmt.Sprintf("width = (N - 1) // %d + 1", layers) + `
made = []
for i in range(N):
    row = i - i % width - width
    uses = {"a": made[i - width].id, "b": made[row + (i + 1) % width].id} if row >= 0 else {"a": "x", "b": "y"}
    made.append(resource("r%d" % i, ARGUMENT=uses))
`}
	chainShape = shape{"chain", `
last = None
for i in range(N):
    last = resource("r%d" % i, ARGUMENT={"a": last.id if last else "x"})
`}
	allToAllShape = shape{"all-to-all", `
first = resource("first", for_each=N // 2, ARGUMENT={"a": each.key})
resource("second", for_each=N // 2, ARGUMENT={"a": each.key}, depends_on=[first])
`}
	editShape = shape{"edit", `
first = input("first", default="old")
for i in range(N):
    resource("r%d" % i, ARGUMENT={"a": i or first})
`}
)
