//go:build acceptance

package lsp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/engine/engine/testbed"
)

func startWithRealProviders(t testing.TB) *editor {
	plugins := testbed.PluginPath(t)
	e := start(t, map[string]string{"main.star": ""})
	t.Setenv("ENGINE_PLUGIN_PATH", plugins)
	return e
}

func TestEveryPrefixOfTheExamplesGetsAnAnswer(t *testing.T) {
	typeExamples(startWithRealProviders(t), 1)
}

// service is 40 lines of the benchmark's program.
const service = `vpc_# = aws.resource.vpc("net_#", cidr_block="10.#.0.0/16", tags=tags)
subnets_# = aws.resource.subnet(
    "app_#",
    for_each={"a": 0, "b": 1, "c": 2},
    vpc_id=vpc_#.id,
    availability_zone=region + each.key,
    cidr_block=fn.cidrsubnet(vpc_#.cidr_block, 8, each.value),
)
group_# = aws.resource.security_group("web_#", vpc_id=vpc_#.id, tags=tags)
for port in [80, 443]:
    group_#.ingress(from_port=port, to_port=port, protocol="tcp", cidr_blocks=["0.0.0.0/0"])

bucket_# = aws.resource.s3_bucket("assets_#", bucket_prefix="assets-#-", tags=tags)
aws.resource.s3_bucket_versioning(
    "assets_#",
    bucket=bucket_#.id,
    versioning_configuration=dict(status="Enabled"),
)
trust_# = aws.data.iam_policy_document("trust_#")
trust_#.statement(actions=["sts:AssumeRole"]).principals(type="Service", identifiers=["ec2.amazonaws.com"])
role_# = aws.resource.iam_role("app_#", assume_role_policy=trust_#.json)
aws.resource.iam_role_policy(
    "app_#",
    role=role_#.id,
    policy=fn.jsonencode({
        "Version": "2012-10-17",
        "Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": bucket_#.arn + "/*"}],
    }),
)
web_# = aws.resource.instance(
    "web_#",
    ami="ami-12345678",
    instance_type="t3.micro",
    subnet_id=subnets_#["a"].id,
    vpc_security_group_ids=[group_#.id],
    root_block_device=dict(volume_size=20, encrypted=True),
    tags=tags | {"Name": "web-#"},
)
output("address_#", web_#.private_ip)

`

// BenchmarkTyping times edits at the end of a 2,000-line aws program, from sending the edit
// until its completions, and until its diagnostics, have been decoded. Every edit parses and has
// no undefined name, so that the whole program runs. The provider has given its schemas before the timing starts.
func BenchmarkTyping(b *testing.B) {
	program := "region = input(\"region\", default=\"eu-west-1\")\naws = provider(\"aws\", region=region)\ntags = {\"Team\": \"web\"}\n"
	for i := range 50 {
		program += strings.ReplaceAll(service, "#", fmt.Sprint(i))
	}
	e := startWithRealProviders(b)
	began := time.Now()
	e.expect("main.star", program, ``)
	first := time.Since(began)

	edits := []struct{ line, offered string }{
		{"aws.resource.insta‸", "instance"},
		{`aws.resource.instance("more", ami="a", instance_t‸="a")`, "instance_type"},
		{`output("more", web_49.priv‸)`, "private_ip"},
		{`output("more", fn.cidr‸)`, "cidrsubnet"},
		{`output("more", bucket_4‸.nothing)`, "bucket_49"},
	}
	var completions, diagnostics []time.Duration
	for i := 0; b.Loop(); i++ {
		edit := edits[i%len(edits)]
		var items []completion
		began := time.Now()
		e.ask("completion", "main.star", program+edit.line, &items)
		completions = append(completions, time.Since(began))
		shown := e.await("main.star", func(p published) bool { return p.Version == e.version })
		diagnostics = append(diagnostics, time.Since(began))
		if len(shown) == 0 || !slices.ContainsFunc(items, func(c completion) bool { return c.Label == edit.offered }) {
			b.Fatalf("%s: %d completions, and the diagnostics %v", edit.line, len(items), shown)
		}
	}
	b.ReportMetric(first.Seconds()*1000, "first-ms")
	for name, times := range map[string][]time.Duration{"completion-p95-ms": completions, "diagnostics-p95-ms": diagnostics} {
		slices.Sort(times)
		b.ReportMetric(times[len(times)*95/100].Seconds()*1000, name)
	}
}
