package cell

import (
	"testing"

	"github.com/gauntlet/gauntlet/env/envtest"
)

func FuzzCell(f *testing.F) {
	envtest.FuzzConfig(f, DefaultConfig, New,
		"task: [produce, drill, consume]\nrobots: [[produce, drill], [drill, drill], [consume]]\ncarts: [[[0, 1], [0, 2]], [[1, 2]]]\nbugs: [F1, F7]",
		"generate: {robots: 9, carts: 4, tools: 2, routes: 3, seed: 1}\nmechanism: coalition\nrepair: all\nworkpieces: 9",
		"layout: 3\nmutants: [lost-request r0, lost-assignment c1]\nview: black\nmechanism: coalition")
}

func FuzzPills(f *testing.F) {
	envtest.FuzzConfig(f, DefaultPillsConfig, NewPills, "bugs: [P1, P2, F6]\nmechanism: coalition\nview: black", `stations:
  - {name: a, job: load}
  - {name: b, job: dispense, stock: {x: 4, y: 9}}
  - {name: c, job: dispense, stock: {x: 9}}
  - {name: d, job: palletize}
belts: [[a, b], [a, c], [c, b], [b, d]]
recipes: [{name: p, portions: [{ingredient: x, amount: 3}]}, {name: q, portions: [{ingredient: y, amount: 1}]}]
batch: 2`)
}
