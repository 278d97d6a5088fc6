//go:build acceptance

package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/engine/engine/testbed/browser"
)

const userMarkup = `</pre><img src="/fetched" onerror="document.title='ran'">&amp;`

// In this program the migration is slow, and the smoke test then fails.
const slowAndFailing = `
markup = %q
config = std.resource.file("config", path="app.conf", content="port = 8080\nworkers = 4\n")
key = std.resource.file("key", path="key", content=input("password", sensitive=True))
pages = [std.resource.file(("page", i), path="site/%%d.html" %% i, content=markup, depends_on=[config]) for i in range(30)]
migrate = std.action.script("migrate", env=dict(MARKUP=markup), depends_on=[config, key], text="""
echo "migrating 41 to 42"; echo "$MARKUP"
until [ -e migrated ]; do sleep 0.05; done
echo "migrated"
""")
smoke = std.action.script("smoke", text="echo 'GET /health: 503'; exit 3", depends_on=[migrate] + pages)
std.resource.file("release", path="release", content="42", depends_on=[smoke])
`

// In this program one chain outlasts the five seconds from which it is named.
const longChain = `
build = std.action.script("build", text="sleep 5")
deploy = std.action.script("deploy", text="until [ -e deployed ]; do sleep 0.05; done", depends_on=[build])
std.action.script("announce", text="true", depends_on=[deploy])
`

const scriptsTakeAMinute = `{"version":1,"entries":[{"library":"builtin/std","type":"std_script","decision":"rerun","milliseconds":60000}]}`

// These expressions read the page.
const (
	headlineSeen = `document.querySelector("h1").textContent`
	boxesSeen    = `[...document.querySelectorAll(".box[data-state]")].map(box => box.firstChild.textContent + " " + box.dataset.state).sort()`
	totalsSeen   = `[...document.querySelectorAll("#states :not([hidden])")].map(chip => chip.textContent)`
	factsSeen    = `[...document.querySelectorAll("#facts dt")].map(label => label.textContent)`
)

func onCard(name, selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll("details")].find(card => card.querySelector(".name").textContent === %q).querySelector(%q).textContent`, name, selector)
}

func factSeen(label string) string {
	return fmt.Sprintf(`[...document.querySelectorAll("#facts dt")].find(dt => dt.textContent === %q).nextSibling.innerText`, label)
}

func TestLivePageInChromium(t *testing.T) {
	tab := browser.Start(t)
	start := func() (dir string, run *watchedRun) {
		dir = t.TempDir()
		writeFile(t, filepath.Join(dir, "main.star"), fmt.Sprintf(slowAndFailing, userMarkup))
		return dir, startWatched(t, dir, "apply", "-auto-approve", "-var", "password=hunter2")
	}
	wantMidway := func() {
		t.Helper()
		tab.Want(totalsSeen, "32 done,1 running,2 waiting")
		tab.Want(headlineSeen, "Applying")
		tab.Want(boxesSeen, "action.std_script.migrate running,action.std_script.smoke waiting,std_file.config done,"+
			"std_file.key done,std_file.page done,std_file.release waiting")
		tab.Want(`document.querySelector("#activity [data-state=running] .output").textContent`, "migrating 41 to 42\n"+userMarkup)
	}

	dir, run := start()
	tab.Open(run.url)
	wantMidway()
	// The time of a running step moves on without any news.
	badge := onCard("action.std_script.migrate", ".badge")
	tab.Want(fmt.Sprintf(`/^running \d/.test(%s) && %[1]s !== %q`, badge, tab.Eval(badge)), "true")
	// A reload catches up.
	tab.Open(run.url)
	wantMidway()
	keepScreenshots(t, tab, "running")

	writeFile(t, filepath.Join(dir, "migrated"), "")
	run.wantStatus(t, 1)
	tab.Want(headlineSeen, "Apply failed")
	tab.Want(totalsSeen, "33 done,1 failed,1 skipped")
	tab.Want(boxesSeen, "action.std_script.migrate done,action.std_script.smoke failed,std_file.config done,"+
		"std_file.key done,std_file.page done,std_file.release skipped")
	tab.Want(onCard("action.std_script.migrate", ".output"), "migrating 41 to 42\n"+userMarkup+"\nmigrated")
	tab.Want(onCard("action.std_script.smoke", ".output"), "GET /health: 503")
	tab.Want(onCard("action.std_script.smoke", ".error"), "the command failed with exit code 3")
	tab.Want(`document.querySelector("#problems .error").textContent.includes("action.std_script.smoke")`, "true")
	tab.Want(`[document.images.length, document.title, document.body.textContent.includes("hunter2")]`, "0,Apply failed · Plan for default,false")
	// On a narrow page an excerpt keeps its two lines, and scrolls without the page.
	tab.Resize(400, 1400)
	tab.Want(`(e => [Math.round(e.clientHeight / parseFloat(getComputedStyle(e).lineHeight)), e.scrollWidth > e.clientWidth])(document.querySelector(".excerpt"))`, "2,true")
	tab.Want(`document.documentElement.scrollWidth <= innerWidth`, "true")
	tab.Resize(1400, 900)
	keepScreenshots(t, tab, "failed")
	tab.Eval(`document.querySelector("#states [data-state=failed]").click()`)
	tab.Want(`[...document.querySelectorAll("details:not([hidden]) .name")].map(name => name.textContent)`, "action.std_script.smoke")
	tab.Want(boxesSeen+`.includes("action.std_script.smoke failed")`, "true")

	// A killed engine cannot say how its run ended.
	_, run = start()
	tab.Open(run.url)
	wantMidway()
	if err := run.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	tab.Want(headlineSeen, "Connection lost")
	tab.Want(totalsSeen, "32 done,3 unknown")
	keepScreenshots(t, tab, "killed")

	// A later round reaches the page even if the run ends right after it.
	dir, open := twoProjects(t)
	run = startWatched(t, dir, "apply", "-all", "-auto-approve")
	tab.Open(run.url)
	tab.Want(totalsSeen, "1 running,1 deferred,2 waiting")
	open()
	run.wantStatus(t, 0)
	tab.Want(headlineSeen, "Apply complete")
	tab.Want(totalsSeen, "4 done")
	tab.Want(onCard(`first: std_file.named["key"]`, ".badge")+`.startsWith("done")`, "true")
	tab.Want(factsSeen, "Elapsed,Plan,Round 2 of first,first,second")
	keepScreenshots(t, tab, "rounds")
}

func TestTimeLeftAndChainInChromium(t *testing.T) {
	tab := browser.Start(t)
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "main.star"), longChain)
	if err := os.Mkdir(filepath.Join(dir, ".cache"), 0o700); err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(dir, ".cache", "timings.json"), scriptsTakeAMinute)
	run := startWatched(t, dir, "apply", "-auto-approve")
	tab.Open(run.url)
	tab.Want(factsSeen, "Elapsed,Time left,Plan")

	// Two scripts are left, and their time runs down without any news.
	tab.Want(totalsSeen, "1 done,1 running,1 waiting")
	left := factSeen("Time left")
	tab.Want(fmt.Sprintf(`/^about 1m\d+s$/.test(%s) && %[1]s !== %q`, left, tab.Eval(left)), "true")
	keepScreenshots(t, tab, "left")

	writeFile(t, filepath.Join(dir, "deployed"), "")
	run.wantStatus(t, 0)
	tab.Want(factsSeen, "Elapsed,Plan,Longest chain")
	keepScreenshots(t, tab, "chain")
	tab.Want(factSeen("Longest chain")+`.replace(/[\d.]+m?s\b */g, "T ")`,
		"3 steps in T \nT run action.std_script.build\nT run action.std_script.deploy\nT run action.std_script.announce")
	tab.Resize(400, 1400)
	tab.Want(`document.documentElement.scrollWidth <= innerWidth`, "true")
}

// keepScreenshots saves a wide and a narrow one, if ENGINE_TEST_SCREENSHOTS names a folder.
func keepScreenshots(t testing.TB, tab *browser.Tab, name string) {
	dir := os.Getenv("ENGINE_TEST_SCREENSHOTS")
	if dir == "" {
		return
	}
	for _, size := range [][2]int{{400, 1400}, {1400, 900}} {
		tab.Resize(size[0], size[1])
		writeFile(t, filepath.Join(dir, fmt.Sprintf("%s-%d.png", name, size[0])), string(tab.Screenshot()))
	}
}
