//go:build acceptance

package cli_test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/engine/engine/testbed/browser"
)

// Each of these programs has 10,000 steps behind the gate, and one more that waits for a file.
var largePrograms = map[string]string{
	"layers": `
layer = [gate] * 1000
for depth in range(10):
    layer = [std.resource.value(("layer%d" % depth, i), input=i, depends_on=[layer[i]]) for i in range(1000)]
`,
	"chain": `
layer = [gate]
for i in range(10000):
    layer = [std.resource.value(("layer5", i), input=i, depends_on=layer)]
`,
}

const lastStep = `std.action.wait_for("last", url=%q, interval="20ms", depends_on=layer)`

// untilPainted is an expression for the milliseconds from a statement to the frame that shows its effect.
const untilPainted = `new Promise(done => { const began = performance.now(); %s;
	requestAnimationFrame(() => setTimeout(() => done(performance.now() - began))); })`

// BenchmarkLivePage reports how long a reader waits for the page of a large run.
func BenchmarkLivePage(b *testing.B) {
	for name, program := range largePrograms {
		b.Run(name, func(b *testing.B) {
			tab := browser.Start(b)
			for b.Loop() {
				watchLargeRun(b, tab, program)
			}
		})
	}
}

func watchLargeRun(b *testing.B, tab *browser.Tab, program string) {
	measure := func(unit, expression string) {
		ms, err := strconv.ParseFloat(tab.Eval(expression), 64)
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(ms, unit)
	}
	dir := b.TempDir()
	first, openFirst := newGate(b)
	last, openLast := newGate(b)
	writeFile(b, filepath.Join(dir, "main.star"), gateStep(first)+program+fmt.Sprintf(lastStep, last))
	run := startWatched(b, dir, "apply", "-auto-approve")
	tab.Open(run.url)
	tab.Want(totalsSeen, "1 running,10001 waiting")
	tab.Eval(fmt.Sprintf(untilPainted, ""))

	tab.Eval(`(window.frameTimes = [], (function count(time) { frameTimes.push(time); requestAnimationFrame(count); })(performance.now()))`)
	openFirst()
	tab.Want(totalsSeen, "10001 done,1 running")
	tab.Eval(`window.gaps = frameTimes.slice(1).map((time, i) => time - frameTimes[i]).sort((a, b) => a - b)`)
	measure("p95-frame-ms", "gaps[Math.floor(gaps.length * 0.95)]")
	measure("worst-frame-ms", "gaps.at(-1)")

	began := time.Now()
	tab.Open(run.url)
	tab.Want(totalsSeen, "10001 done,1 running")
	tab.Eval(fmt.Sprintf(untilPainted, ""))
	b.ReportMetric(float64(time.Since(began).Milliseconds()), "reload-ms")
	keepScreenshots(b, tab, "large-"+filepath.Base(b.Name()))

	measure("filter-ms", fmt.Sprintf(untilPainted, `byId("filter").value = "layer5[42]"; byId("filter").dispatchEvent(new Event("input"))`))
	measure("show-all-ms", fmt.Sprintf(untilPainted, `byId("clear").click()`))
	tab.Want(`byId("showing").textContent`, "Showing the first 200 of 10002")
	tab.Eval(`byId("more").click()`)
	tab.Want(`document.querySelectorAll("details:not([hidden])").length`, "400")
	openLast()
	run.wantStatus(b, 0)
	tab.Want(headlineSeen, "Apply complete")
}
