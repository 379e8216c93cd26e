package broadcast_test

import (
	"testing"

	"github.com/gauntlet/gauntlet/env/broadcast"
	"github.com/gauntlet/gauntlet/env/envtest"
	"github.com/gauntlet/gauntlet/model/automata"
)

func FuzzAutomata(f *testing.F) {
	envtest.FuzzConfig(f, automata.DefaultConfig, broadcast.New, `components:
  - {name: a, states: [p, q], transitions: [{from: p, send: x, to: q}, {from: q, send: y, to: p}, {from: q, do: z, to: q}]}
  - {name: b, states: [p, q], transitions: [{from: p, receive: x, to: q}, {from: q, receive: y, to: p}]}
scores: [{name: s, when: {a: p, b: q}, score: -2, final: false}]
faults: [{kind: wrong, components: [b], messages: [x], as: [y]}, {kind: delayed}, {kind: lost}]`)
}
