package main_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/horde/horde/cmd/horde/internal/harness"
	"github.com/horde/horde/cmd/horde/internal/live/livetest"
	"github.com/horde/horde/internal/testenv"
)

// A tab is a page in a headless Chromium.
type tab struct {
	ctx context.Context
	t   *testing.T
}

func openTab(t *testing.T, url string) *tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.WSURLReadTimeout(harness.Patience), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.WindowSize(1280, 900))
	ctx, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); stopBrowser() })
	tab := &tab{ctx, t}
	tab.run(chromedp.Navigate(url))
	return tab
}

func (p *tab) run(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.t.Fatal(err)
	}
}

// await waits until a JavaScript expression is true. In it, texts(selector) lists the text of elements.
func (p *tab) await(format string, args ...any) {
	p.t.Helper()
	condition := fmt.Sprintf(format, args...)
	script := `(texts => Boolean(` + condition + `))(s => [...document.querySelectorAll(s)].map(e => e.textContent))`
	harness.Eventually(p.t, condition, func() bool {
		holds, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool](script))
		if err != nil {
			p.t.Fatal(err)
		}
		return holds
	})
}

// press clicks an element wherever it is. A click by position would miss while the page scrolls.
func (p *tab) press(selector string) {
	p.t.Helper()
	p.run(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`document.querySelector(%q).click()`, selector)))
}

// awaitInk waits until a canvas has a pixel of the theme's colour for predictions.
func (p *tab) awaitInk(selector string) {
	p.t.Helper()
	p.await(`(canvas => {
		const ink = parseInt(getComputedStyle(document.body).getPropertyValue("--prediction").trim().slice(1), 16);
		const pixels = canvas?.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data ?? [];
		return pixels.some((_, i) => i %% 4 == 0 && (pixels[i] << 16 | pixels[i+1] << 8 | pixels[i+2]) == ink);
	})(document.querySelector(%q))`, selector)
}

func TestPageShowsARobotWithNoMap(t *testing.T) {
	daemon := harness.StartDaemon(t, "--config", filepath.Join(testenv.Root(), "configs", "room.yaml"))
	page := openTab(t, daemon.URL)
	page.await(`texts("#state") == "Learning" && texts(".chart h3")[0] == "bump_soon" && texts("#sensors .name").includes("range_front")`)
	page.awaitInk(".chart canvas")
	page.await(`document.querySelector("#world").hidden`)
}

func TestPageShowsTheDemo(t *testing.T) {
	daemon := startQuickDemo(t)
	page := openTab(t, daemon.URL)
	page.await(`texts("#state") == "Learning" && texts(".chart h3")[0] == "bump_soon" && texts("#sensors .name").includes("touch")`)
	page.awaitInk("#map")
	page.awaitInk(".chart canvas")
	page.await(`texts("#best li").length > 0 && texts("#worst li").length > 0 && /^error \d/.test(texts(".verdict")[0])`)

	page.run(chromedp.SendKeys(chromedp.CSS("#search"), "COMING odom_x 5s"))
	page.await(`texts("#found") == "1 found"`)
	page.press("#results button")
	page.await(`texts(".chart h3")[3] == "coming/odom_x/5s" && /\d/.test(texts(".chart output")[3])`)
	page.press(".chart .remove")
	page.await(`texts(".chart h3").length == 3`)
	page.run(chromedp.Reload())
	page.await(`texts(".chart h3").length == 3 && texts(".chart h3")[2] == "coming/odom_x/5s"`)

	page.run(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile))
	page.await(`innerWidth == 360 && document.documentElement.scrollWidth == 360`)

	// Worked by hand, with γ = 1/2 until a termination. The policy is left on the step into frame 3.
	page.run(chromedp.Evaluate[chromedp.Void](`import("./history.js").then(({ returns }) => {
		const step = (cumulant, gamma, rho = 1) => ({ cumulant, gamma, rho });
		window.sums = JSON.stringify(returns(Array(7).fill(9), [null, step(1, 0), step(1, .5), step(1, .5, 0), step(2, .5), step(4, 0), step(1, .5)]));
	})`))
	page.await(`window.sums == "[1,null,null,4,4,null,null]"`)

	daemon.Stop()
	page.await(`texts("#state") == "No answer from the daemon" && document.body.className == "stale"`)
}

func TestMarkupStaysText(t *testing.T) {
	name := strconv.Quote(livetest.Markup)
	config := fmt.Sprintf(`
source: {url: "sim://cross", period: 20ms}
sensors:
  touch: {range: [0, 1]}
  %[1]s: {expr: touch, range: [0, 1]}
questions:
  - {name: soon, average: [%[1]s, touch], horizon: 100ms}
`, name)
	path, gvf := harness.WriteFile(t, "markup.yaml", config), "soon/"+livetest.Markup

	daemon := harness.StartDaemon(t, "--config", path)
	daemon.WaitMetric(1, "horde_reading_max", "sensor="+name)
	daemon.WaitMetric(0.01, "horde_prediction", "sensor="+name, "gvf="+strconv.Quote(gvf))

	page := openTab(t, daemon.URL)
	page.await(`texts("#sensors .name").includes(%s) && texts(".key.signal").includes(%[1]s)`, name)
	page.await(`texts(".chart h3").includes(%q) && texts("#results .name").includes(%[1]q) && /\d/.test(texts(".chart output"))`, gvf)
	page.await(`!window.pwned && document.images.length == 1`)

	// A reload reaches the open page.
	if err := os.WriteFile(path, []byte(config+"  - {name: added, average: touch, horizon: 1s}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	daemon.Signal(syscall.SIGHUP)
	page.await(`texts("#gvf-count") == "3" && texts("#results .name").includes("added")`)

	if header := replayTable(t, path, "touch:0\ntouch:1\ntouch:0\n")[0]; !slices.Contains(header, gvf) {
		t.Errorf("the CSV's header is %q", header)
	}
}

func replayTable(t *testing.T, config, log string) [][]string {
	t.Helper()
	out := t.TempDir() + "/out.csv"
	if result := harness.Run(t, "replay", harness.WriteFile(t, "robot.log", log), "--config", config, "--out", out); result.Status != 0 {
		t.Fatalf("%+v", result)
	}
	file, err := os.Open(out)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	table, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return table
}
