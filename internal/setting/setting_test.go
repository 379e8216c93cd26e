package setting_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/gauntlet/gauntlet/internal/setting"
)

type common struct {
	Rate float64 `yaml:"rate" above:"0" max:"1"`
}

type options struct {
	common  `yaml:",inline"`
	Sizes   []int          `yaml:"sizes" min:"1"`
	Bins    map[string]int `yaml:"bins" min:"0"`
	Keep    *uint          `yaml:"keep" max:"9"`
	Wait    time.Duration  `yaml:"wait" max:"60"`
	Loss    string         `yaml:"loss" oneof:"huber squared"`
	Inner   any            `yaml:"inner"`
	Skipped int            `yaml:"-" min:"1"`
}

func TestCheck(t *testing.T) {
	for want, change := range map[string]func(*options){
		"<nil>":                                  func(*options) {},
		"rate: must be above 0, not 0":           func(o *options) { o.Rate = 0 },
		"rate: must be a finite number, not NaN": func(o *options) { o.Rate = math.NaN() },
		"sizes.1: must be at least 1, not 0":     func(o *options) { o.Sizes = []int{1, 0} },
		"bins.a: must be at least 0, not -1":     func(o *options) { o.Bins = map[string]int{"b": -2, "a": -1} },
		"keep: must be at most 9, not 10":        func(o *options) { o.Keep = new(uint(10)) },
		"wait: must be at most 60s, not 2m0s":    func(o *options) { o.Wait = 2 * time.Minute },
		"inner.rate: must be at most 1, not 2":   func(o *options) { o.Inner = &common{2} },

		`loss: "l1" is unknown; choose from huber, squared`: func(o *options) { o.Loss = "l1" },
	} {
		value := options{common: common{1}, Loss: "huber"}
		change(&value)
		if got := fmt.Sprint(setting.Check(value)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSuggest(t *testing.T) {
	for _, c := range []struct{ name, known, want string }{
		{"STEP", "seed steps", `did you mean "steps"?`},
		{"budget", "seed steps", "choose from seed, steps"},
		{"P3", "P1 P2 fall", `did you mean "P1" or "P2"?`},
		{"F7", "F1 F2 F3 fall", "choose from F1, F2, F3, fall"},
		{"budget", "", "there are none"},
		{"budget", strings.Repeat("a ", 21), "choose from " + strings.Repeat("a, ", 20) + "..."},
	} {
		if got := setting.Suggest(c.name, strings.Fields(c.known)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestUnder(t *testing.T) {
	for key, want := range map[string]string{"width": "system.width: is odd", "": "system: is odd"} {
		if got := setting.Under("system", setting.Errorf(key, "is odd")); got.Error() != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	if setting.Under("system", nil) != nil || !errors.Is(setting.Under("system", io.EOF), io.EOF) {
		t.Error("Under changed an error that blames no setting")
	}
}
