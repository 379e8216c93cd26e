//go:build browser

package report

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/gauntlet/gauntlet/internal/peertest"
)

// markup ends every name of the system. If it were ever taken for HTML, the page would
// have a <u> element.
const markup = ` </script></title><!--<u class="x">'"&amp;{{.}}</u>`

// tab is Chromium showing a page, and all that it has complained of or asked for.
type tab struct {
	t   *testing.T
	ctx context.Context

	mutex              sync.Mutex
	messages, requests []string
}

func newBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(peertest.Chromium(t)), chromedp.Flag("disable-component-update", true))
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeBrowser := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeBrowser(); stop(); cancel() })
	must(t, chromedp.Do(ctx))
	return ctx
}

// open shows a folder's page at a phone's width, and makes the checks that all pages must pass.
func open(browser context.Context, t *testing.T, dir string) *tab {
	ctx, closeTab := chromedp.NewContext(browser)
	b, address := &tab{t: t, ctx: ctx}, (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(dir, File))}).String()
	must(t, chromedp.Listen(ctx, b.hear))
	b.do(chromedp.EmulateViewport(360, 800), chromedp.Navigate(address))
	b.expect(`document.querySelectorAll("[data-chart] .curve").length > 0 && document.querySelectorAll("[data-chart] .band").length > 0`)
	t.Cleanup(func() {
		defer closeTab()
		b.expect(`document.querySelectorAll("u").length === 0 && document.scripts.length === 2`)
		b.expect(`document.documentElement.scrollWidth <= 360`)
		b.mutex.Lock()
		defer b.mutex.Unlock()
		if len(b.messages) > 0 || len(b.requests) != 1 || !strings.HasPrefix(b.requests[0], "file:") {
			t.Errorf("the console has %q, and the requests were %q", b.messages, b.requests)
		}
	})
	return b
}

func (b *tab) hear(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, event.Request.URL)
	case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown, *log.EventEntryAdded:
		text, _ := json.Marshal(event)
		b.messages = append(b.messages, string(text))
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

// expect waits for an expression to be true.
func (b *tab) expect(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](expression))
		if holds {
			return
		} else if err != nil || time.Now().After(deadline) {
			b.t.Fatalf("%s does not hold: %v", expression, err)
		}
	}
}

// shows waits for an element to hold a text.
func (b *tab) shows(selector, text string) {
	b.t.Helper()
	quoted, _ := json.Marshal(text)
	b.expect(fmt.Sprintf(`document.querySelector(%q).textContent.includes(%s)`, selector, quoted))
}

func TestInChromium(t *testing.T) {
	browser, w := newBrowser(t), stormy(markup)
	dir := filepath.Join(t.TempDir(), `a "run" <u>'s`)
	run := play(t, dir, w, 5000, ample)
	run.Outside, run.Config, run.Status, run.Error = true, markup, "error", markup
	run.Phases = []Phase{{Tally: run.Tally, FirstStep: 1, SystemVersion: markup}}

	t.Run("signals", func(t *testing.T) {
		listed := writeRun(t, run).Player.Cases
		first, second := listed[0], listed[1+slices.IndexFunc(listed[1:], func(l listing) bool { return l.Group == 0 })]
		b := open(browser, t, dir)
		for selector, text := range map[string]string{
			"title": "weather", ".warning": "The cause: ", ".group h3": "fire", ".condition": "", "#kind": "leak", "#phases": "",
			"#case-title": fmt.Sprint("room ", first.Length), "#signals": "field2", "#caption": "push", "#stderr pre": "last words",
		} {
			b.shows(selector, text+markup)
		}
		b.shows("#replay code", first.Command)
		b.shows("#caption", fmt.Sprintf("Step %d of %[1]d", first.Length))
		b.do(chromedp.Click(chromedp.CSS("#back")))
		b.shows("#caption", fmt.Sprintf("Step %d of", first.Length-1))
		b.do(chromedp.KeyEvent(kb.Home), chromedp.KeyEvent(kb.ArrowRight))
		b.shows("#caption", "Step 1 of")
		b.do(chromedp.Click(chromedp.CSS("#play")))
		b.shows("#caption", "Step 2 of")
		b.do(chromedp.Focus(chromedp.CSS("#list :checked")), chromedp.KeyEvent(kb.ArrowDown))
		b.shows("#case-title", second.Signature)
		b.do(chromedp.SendKeys(chromedp.CSS("#search"), "LEAK"))
		b.shows("#case-title", "leak")
		b.shows("#matches", "1 of 7 cases")
		b.do(chromedp.Focus(chromedp.CSS(".chart")), chromedp.KeyEvent(kb.ArrowLeft))
		b.shows(".readout", "step 5,000")
		b.do(chromedp.Click(chromedp.CSS("#theme")))
		b.expect(`getComputedStyle(document.body).backgroundColor === "rgb(20, 22, 26)"`)
	})

	t.Run("drawing", func(t *testing.T) {
		run.Illustrator = w
		first := writeRun(t, run).Player.Cases[0]
		b := open(browser, t, dir)
		b.expect(`document.querySelectorAll("#picture .shape").length === 7`)
		b.shows("#legend", "cloud"+markup)
		b.shows("#picture", fmt.Sprint("moment ", first.Length, markup))
		b.do(chromedp.Focus(chromedp.CSS("#recording")), chromedp.KeyEvent(kb.Home))
		b.shows("#picture", "moment 0")
	})

	t.Run("comparison", func(t *testing.T) {
		dir, linked := t.TempDir(), filepath.Join("runs", "#?random")
		must(t, WriteComparison(dir, withChanges(contest(markup), markup), false))
		b := open(browser, t, dir)
		for _, selector := range []string{".ranking tbody th", ".legend", ".odds", ".fate li"} {
			b.shows(selector, markup)
		}
		b.expect(fmt.Sprintf(`decodeURIComponent(document.querySelector(".runs dd:last-child a").pathname) === %q`, filepath.Join(dir, linked, File)))
	})
}
