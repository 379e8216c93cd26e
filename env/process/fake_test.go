package process_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/process"
)

const (
	fakeFlag = "-fake-system"
	// A fake system misbehaves in the episodes of any seed but this.
	lucky, unlucky = 0, 13

	declarations = `"name":"fake","observation":[{"name":"x"},{"name":"y"}],"measurements":[{"name":"gap"}],` +
		`"actions":{"names":["left","right"]},"failures":[{"name":"fell","risk":10},{"name":"stuck"}]`
	view = `"observation":[1,2],"measurements":[3]`
)

func hello(extra string) string { return `hello=say {"protocol":1,` + declarations + extra + `}` }
func step(extra string) string  { return `step=say {` + view + extra + `}` }

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == fakeFlag {
		runFake(os.Args[2:])
		return
	}
	// The race detector otherwise delays the exit of every fake system by a second.
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Exit(m.Run())
}

// runFake is a sound system, except as rules of the form "op=deed; deed" say.
func runFake(rules []string) {
	deeds := map[string]string{}
	for _, rule := range rules {
		op, deed, _ := strings.Cut(rule, "=")
		deeds[op] = deed
	}
	misbehave := func(op string) {
		for deed := range strings.SplitSeq(deeds[op], "; ") {
			verb, argument, _ := strings.Cut(deed, " ")
			commit(verb, argument)
		}
	}
	misbehave("start")
	seed, x := unlucky, 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		var request struct {
			Op               string
			ID, Seed, Action int
			Snapshot         [2]int
		}
		_ = json.Unmarshal(in.Bytes(), &request)
		if request.Op == "reset" {
			seed, x = request.Seed, request.Seed%5
		}
		if deeds[request.Op] != "" && seed != lucky {
			lastRequest = in.Text()
			misbehave(request.Op)
			continue
		}
		switch request.Op {
		case "hello":
			fmt.Printf(`{"id":%d,"protocol":1,"horizon":20,"snapshots":true,%s}`+"\n", request.ID, declarations)
		case "step":
			x += request.Action
			fallthrough
		case "reset":
			fmt.Printf(`{"id":%d,"observation":[%d,%d],"measurements":[0]}`+"\n", request.ID, x, os.Getppid())
		case "snapshot":
			fmt.Printf(`{"snapshot":[%d,%d]}`+"\n", seed, x)
		case "restore":
			seed, x = request.Snapshot[0], request.Snapshot[1]
			fmt.Println("{}")
		case "close":
			return
		}
	}
}

var (
	lastRequest string
	// moreDeeds holds those that only some operating systems have.
	moreDeeds = map[string]func(argument string){}
)

func commit(verb, argument string) {
	switch verb {
	case "":
	case "say":
		fmt.Println(argument)
	case "mumble":
		fmt.Print(argument)
	case "log":
		fmt.Fprintln(os.Stderr, argument)
	case "log-request":
		fmt.Fprintln(os.Stderr, lastRequest)
	case "chatter":
		fmt.Fprint(os.Stderr, strings.Repeat("chatter\n", 1<<17))
	case "flood":
		for chunk := strings.Repeat("x", 1<<20); ; {
			fmt.Print(chunk)
		}
	case "exit":
		os.Exit(7)
	case "panic":
		panic(argument)
	case "hang":
		time.Sleep(time.Minute)
		os.Exit(1)
	case "shut":
		_ = os.Stdout.Close()
	case "touch":
		_ = os.WriteFile(argument, nil, 0o600)
	case "await":
		for !exists(argument) {
			time.Sleep(time.Millisecond)
		}
	case "first-exits", "first-differs":
		if os.Mkdir("first", 0o700) != nil {
			return
		}
		if verb == "first-exits" {
			os.Exit(7)
		}
		fmt.Println(strings.TrimPrefix(hello(`,"version":"other"`), "hello=say "))
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	case "second-exits":
		if os.Mkdir("first", 0o700) != nil && os.Mkdir("second", 0o700) == nil {
			os.Exit(7)
		}
	case "meet":
		file, _ := os.CreateTemp(".", "")
		_ = file.Close()
		for arrived := []os.DirEntry{}; fmt.Sprint(len(arrived)) != argument; time.Sleep(time.Millisecond) {
			arrived, _ = os.ReadDir(".")
		}
	default:
		moreDeeds[verb](argument)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func fakeCommand(rules ...string) *exec.Cmd {
	self, _ := os.Executable()
	return exec.Command(self, append([]string{fakeFlag}, rules...)...)
}

func fake(t testing.TB, rules ...string) process.Config {
	config := process.DefaultConfig()
	config.Command, config.Dir = fakeCommand(rules...).Args, t.TempDir()
	return config
}

// table plays all lanes of a game together.
type table struct {
	env.Game
	t       testing.TB
	all     []int
	starts  []env.Start
	actions []env.Action
	states  []env.State
}

func open(t testing.TB, config process.Config, lanes int) *table {
	t.Helper()
	game, err := process.Open(t.Context(), config, lanes)
	return seat(t, game, err)
}

func seat(t testing.TB, game env.Game, err error) *table {
	t.Helper()
	must(t, err)
	t.Cleanup(func() { must(t, game.Close()) })
	lanes := game.Lanes()
	p := &table{
		Game: game, t: t, starts: make([]env.Start, lanes),
		actions: env.NewActions(game.Spec(), lanes), states: env.NewStates(game.Spec(), lanes),
	}
	for lane := range lanes {
		p.all = append(p.all, lane)
	}
	return p
}

func (p *table) reset(seed int64) error {
	for lane := range p.starts {
		p.starts[lane].Seed = seed
	}
	return p.Reset(p.all, p.starts, p.states)
}

func (p *table) step() error { return p.Step(p.all, p.actions, p.states) }

// firstStep resets and steps, and returns the first lane's state.
func (p *table) firstStep(seed int64) (*env.State, error) {
	p.t.Helper()
	must(p.t, p.reset(seed))
	return &p.states[0], p.step()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantLine checks that a message is one short, harmless line with every part in it.
func wantLine(t testing.TB, message any, parts ...string) {
	t.Helper()
	text := fmt.Sprint(message)
	if len(text) > 700 || strings.ContainsAny(text, "\n\r\x1b\u009b") || strings.Contains(text, "EOF") {
		t.Errorf("%q is not one clean line", text)
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
