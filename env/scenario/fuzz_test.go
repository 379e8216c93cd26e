package scenario

import (
	"errors"
	"testing"

	"github.com/gauntlet/gauntlet/configs"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/internal/config"
)

func FuzzModel(f *testing.F) {
	courier, _ := configs.Scenario("courier")
	for _, text := range []string{string(courier), `version: 1
features: {tree: {r: {one_of: [a, b], optional: [c]}}, init: {c: false}}
vars: {x: {range: [0, 3], weights: [1, 2, 3, 0]}, w: {values: [u, v], init: u}}
defs: {"f(n)": "n in 1..2 ? abs(n - x) : 0"}
constraints: ["a || x != 2"]
net: {places: {p: {tokens: 1, cap: 2}}, transitions: {t: {take: [p], put: [p], do: [select c, "call h(x, 'u')"]}, u: {weight: x, do: ["if a: assert s: sut.y < 2"]}}}
sut: {faults: [none, f], vars: {y: {range: [0, 3]}}, calls: {"h(n, k)": ["sut.y = fault == 'f' && k == w ? n : f(n) % 2"]}}
rl: {reward: failed + fresh, margin: 2 - sut.y, observe: [x, w, f(x)]}`, `version: 1
machines:
  s: {series: [1, 5, 2], after: 2, ranges: [{range: [4, 9], do: [emit e]}]}
  u: {init: a, usage: {a: {a: 8, b: 2}, b: {a: 1}}, entry: {b: [emit e]}}
  z: {init: h, stepping: 2, zones: {h: {x: [0, 4], y: [0, 2], zones: {d: {x: [2, 4], y: [0, 2]}}}}, arcs: [{from: [h], to: d, after: 1}, {from: [d], to: h, event: [e]}]}
  m: {init: a, arcs: [{from: [a], to: b, event: [e], when: "within(z, 'd')", do: [fail late]}]}
net: {transitions: {t: {tick: {budget: 1}}, u: {tick: {budget: 3, to: [s]}}}}
risks: {late: 2}
coverage: {pairs: [s, m]}`} {
		if _, err := fromText(text); err != nil {
			f.Fatal(err)
		}
		f.Add(text, uint16(0), byte(1))
	}
	f.Fuzz(func(t *testing.T, text string, at uint16, damage byte) {
		model, err := fromText(text)
		if err != nil {
			envtest.Refused(t, err)
			return
		}
		if state := envtest.Survive(t, model.Game(1), int(at), damage); state != nil {
			(&Config{compiled: model}).Draw(state, nil)
		}
		switch x, err := model.Explore(t.Context(), 200); {
		case err == nil:
			x.Covering()
			x.Paths(3)
		case !errors.Is(err, ErrTooLarge):
			envtest.Refused(t, err)
		}
	})
}

func fromText(text string) (*Model, error) {
	document, err := config.Parse("model.yaml", ".", []byte(text))
	if err != nil {
		return nil, err
	}
	return read(document, DefaultConfig())
}
