package meaning

import (
	"strings"

	"github.com/engine/engine/stateref"
)

// A table describes what no schema does. Each line is "NAME | sentence" or
// "NAME(PARAMETERS) | sentence". A parameter is "a" or "[a]" if it goes by position, "*a" for
// any number of those, and "a=" for a keyword. "**a" stands for any other keywords.
type table string

const commonBuiltins table = `
at(x, key) | x[key] as HCL reads it.
can(function) | Whether the function succeeds.
entries(x) | The pairs of a dict in key order, or those of enumerate for a list.
fail(message) | Stops at once, with an error.
struct(**fields) | A value with these fields.
try_(*alternatives) | The first alternative that does not fail. A function is called.`

const scriptBuiltins table = `
after(x, *dependencies) | x, such that whatever reads it waits for the dependencies.
backend(url) | Where other stacks are stored. Its method state(stack=) reads one.
composite(function, kind=, inputs=) | A constructor. What the function declares lives under module.NAME.
convert(x, type) | x as a late value of a type in Terraform's notation.
evaluate(path, **globals) | Runs a file afresh with those names predeclared, and returns its globals.
hcl(x) | A node, composite, provider or the stack, as HCL text.
here([path]) | The path, from the project folder, of a file beside this one.
imported(address, id) | Adopts an object that exists.
input(name, type=, default=, description=, sensitive=, ephemeral=, enum=, pattern=, integer=, min=, max=, min_length=, max_length=) | A value given from outside. It is plain, unless it is sensitive or ephemeral.
later(function) | A late value for what the function gives once the script has ended.
module(name, source, version=, providers=, **inputs) | Calls a Terraform module.
moved(old, new) | Renames what state holds.
output(name, value, sensitive=, description=) | Stores a result, for people and for other stacks.
project(path, stack=) | Another project's outputs, as late values.
provider(source, version=, alias=, lifecycle=, **config) | Configures a provider. "aws" means "hashicorp/aws".
provisioner(kind, argv=, command=, env=, dir=, interpreter=, quiet=, when=, on_failure=) | Work that runs after a resource is created, or before it is deleted.
ref(node, attribute) | An attribute of a node, by name.
removed(address) | Forgets objects without deleting them.
require(condition, message, warn=) | Fails as early as the condition is known, at the latest during apply.
validate(x) | The schema errors of a node, composite, provider or the stack.`

const policyBuiltins table = `
known(value) | Whether all of a value is known.
require(condition, message) | Refuses the change unless the condition holds.
rule(name, check, types=, actions=, level=, scope=) | Declares a rule that every plan must keep.`

const constraints table = `
at_least_one_of(**values) | One or more are set.
at_most_one_of(**values) | One or none is set.
exactly_one_of(**values) | One is set.
forbidden_with(**values) | The first is unset, or all the others are.
required_together(**values) | All are set, or none.
required_with(**values) | The first is unset, or all the others are set.`

const eachFields table = `
key | The instance's key, or its index under a count.
value | The instance's value.`

const stackName table = `
name | The stack's name.`

const stackFields table = `
nodes | The nodes that are declared so far.
providers | The providers, by type and alias.`

const thisFields table = `
address | The address of the call.
key | The call's key, or None.
name | The call's name.`

const providerMethods table = `
set_prefix(text) | Puts text before the names of the resources that this provider declares afterwards.`

const typeMethods table = `
search(name, [value]) | The nodes of this type with that name, or whose argument of that name is set to the value.`

const nodeMethods table = `
add_postcondition(condition, message) | Adds a check that is made after the node's step.
add_precondition(condition, message) | Adds a check that is made before the node's step.
add_provisioner(provisioner) | Adds a provisioner.
depends_on(*dependencies) | Orders the node after these.
__address__ | The node's address.
__dict__ | A copy of what the script has set.
__key__ | The key in the node's address.
__kind__ | "resource", "data", "action" or "ephemeral".
__name__ | The name in the node's address.
__provider__ | The node's provider.
__type__ | The node's type.`

const testMethods table = `
apply(program, inputs=, stack=, target=, exclude=, replace=, allow_destroy=, policy=) | Plans and applies.
contains(container, item, [message]) | Asserts that the item is in the container.
destroy([program], inputs=, stack=) | Deletes everything.
eq(got, want, [message]) | Asserts that they are equal.
fails(function, [text]) | Asserts that calling the function fails, with a message that holds the text.
known(value) | Whether all of a value is known.
mock(pattern, **values) | Gives computed attributes the values that the test needs.
ne(got, other, [message]) | Asserts that they differ.
plan(program, inputs=, stack=, destroy=, target=, exclude=, replace=, allow_destroy=, policy=) | Plans against the test's state.
real(pattern) | Lets what the pattern picks through to the real provider.
skip(reason) | Ends the test as skipped.
true(condition, [message]) | Asserts that the condition holds.`

const reserved table = `
for_each | A dict, a list or set of strings, or a count. each.key and each.value stand for the instance.
depends_on | Nodes, composites, checks and late values to wait for.
lifecycle | A dict of settings for how the node is planned and applied.`

const commonLifecycle table = `
enabled | False or None means absent. It may be late.
lock | Steps with the same name never overlap.
timeout | Such as "5m".`

const nodeLifecycle table = `
setup | A function that is called with each instance.`

const compositeLifecycle table = `
create_before_destroy | A replacement makes the new object first.
prevent_destroy | Refuses a plan that deletes the object.
retain | Forgets the object instead of deleting it.`

const resourceLifecycle table = compositeLifecycle + `
ignore_changes | A list of paths, or "all".
import_id | Adopts this object if the address is not in state.
replace_triggered_by | Nodes and values whose change replaces the object.`

const dataLifecycle table = `
read_early | The data source is read as early as Terraform would.
warn | A failed read of the data source is a warning.`

const actionLifecycle table = `
on_demand | The action runs only when it is invoked.
trigger | A value whose change runs the action again, or "always".`

const providerLifecycle table = `
parallelism | The most calls that the provider gets at once.`

const changeFields table = `
action | Such as "create", "update", "replace" or "destroy".
address | The address of the instance.
after | The object's attributes as planned, or None.
before | The object's attributes as they are, or None.
deposed | Whether it is the old object of an earlier replacement.
importing | Whether the object is adopted.
key | The instance's key, or None.
kind | "resource", "data" or "action".
lifecycle | prevent_destroy, retain, create_before_destroy and ignore_changes, as they are in force.
module | The address of the composite or module, which is "" at the root.
moved_from | The address that it had, or None.
name | The name in its address.
provider | A source, such as "hashicorp/aws".
provisioners | How many run beside the change.
type | The type, such as "aws_vpc".`

const planFields table = `
changes | The changes that the rule selects.
deferred | The addresses that a later round will plan.
destroy | Whether it is a plan to destroy.
partial | Whether a target or an exclusion leaves something out.`

const testResultFields table = `
changes | By address, the action, such as "create".
forces | By address, the arguments that call for a replacement.
imports | The ID for each address that is adopted.
moves | The new address for each old one.
outputs | The outputs, by name.
resources | By address, the attributes as planned or as stored.
waiting | By the name of a rule, the addresses at which it waits.
warned | By the name of a rule, the addresses at which it warned.
warnings | The message of each warning.`

// described makes a thing of each line of a table.
func described(lines table) []*Thing {
	var things []*Thing
	for line := range strings.SplitSeq(strings.TrimSpace(string(lines)), "\n") {
		signature, doc, _ := strings.Cut(line, " | ")
		name, params, isFunction := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
		t := &Thing{Kind: Member, Name: name, Doc: doc, ByKeyword: true}
		if isFunction {
			t.Kind = Function
			t.Summary = signature
			t.params = func() []*Thing { return parameters(params) }
		}
		things = append(things, t)
	}
	return things
}

func parameters(list string) []*Thing {
	var params []*Thing
	for written := range strings.SplitSeq(list, ", ") {
		if strings.HasPrefix(written, "**") {
			continue
		}
		byKeyword := strings.HasSuffix(written, "=")
		params = append(params, &Thing{
			Name: strings.Trim(written, "[]*="), ByKeyword: byKeyword, ByPosition: !byKeyword, Variadic: strings.HasPrefix(written, "*"),
		})
	}
	return params
}

func namespace(name, summary string, fields table) *Thing {
	return &Thing{Kind: Module, Name: name, Summary: summary, behavior: behavior{fields: func() []*Thing { return described(fields) }}}
}

// nodeName describes the first argument of a call that declares a node or calls a composite.
func nodeName() *Thing {
	return &Thing{Name: "NAME", Doc: "The name in its address, or a pair (name, key).", ByPosition: true}
}

// reservedArguments describes the keywords of every call that declares something of a kind.
func reservedArguments(kind stateref.Kind) []*Thing {
	keys := map[stateref.Kind]table{
		stateref.Resource:  resourceLifecycle + commonLifecycle + nodeLifecycle,
		stateref.Data:      dataLifecycle + commonLifecycle + nodeLifecycle,
		stateref.Action:    actionLifecycle + commonLifecycle + nodeLifecycle,
		stateref.Ephemeral: commonLifecycle + nodeLifecycle,
		stateref.Composite: compositeLifecycle + commonLifecycle,
	}
	return withLifecycle(described(reserved), keys[kind])
}

// withLifecycle gives the parameter lifecycle its keys.
func withLifecycle(params []*Thing, keys table) []*Thing {
	named(params, "lifecycle").params = func() []*Thing { return described(keys) }
	return params
}

// tester describes the parameter of a test.
func tester() *Thing {
	methods := described(testMethods)
	for _, name := range []string{"plan", "apply", "destroy"} {
		named(methods, name).result = func(expr) *Thing { return namespace("", "the result of "+name, testResultFields) }
	}
	return &Thing{Kind: Module, Summary: "the test", behavior: behavior{fields: func() []*Thing { return methods }}}
}
