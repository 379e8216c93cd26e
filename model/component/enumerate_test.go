package component

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func enumerate(t testing.TB, name string, changes ...string) (*Model, []Configuration) {
	t.Helper()
	m, err := Load(name, changes...)
	if err != nil {
		t.Fatal(err)
	}
	all, err := m.Enumerate(t.Context(), 1, DefaultLimit)
	if err != nil {
		t.Fatal(err)
	}
	return m, all.Configurations
}

func TestThePapersFiveSetups(t *testing.T) {
	for i, want := range []int{62, 26, 39, 30, 44} {
		if _, all := enumerate(t, fmt.Sprint("platoon-setup-", i+1)); len(all) != want {
			t.Errorf("setup %d has %d configurations, not %d", i+1, len(all), want)
		}
	}
}

func fromText(t *testing.T, text string, limit int) (Enumeration, error) {
	m, err := parse([]byte(text))
	if err != nil {
		return Enumeration{}, err
	}
	return m.Enumerate(t.Context(), 1, limit)
}

const acyclic = "types: {A: {count: %d, provides: {p: {multiple: true}}, requires: {r: {to: [A.p], multiple: true}}}}"

func TestKnownCounts(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want int
	}{
		"acyclic graphs":                   {fmt.Sprintf(acyclic, 5), 302},
		"binary matrices":                  {"types: {A: {count: 4, requires: {r: {to: [B.p], multiple: true}}}, B: {count: 4, provides: {p: {multiple: true}}}}", 317},
		"rooted forests":                   {"types: {A: {count: 8, provides: {p: {multiple: true}}, requires: {r: {to: [A.p]}}}}", 286},
		"rings, which colours cannot tell": {"types: {A: {count: 7, requires: {x: {to: [B.x], mandatory: true}, y: {to: [B.y], mandatory: true}}}, B: {count: 7, provides: {x: {}, y: {}}}}", 15},
		"many like pairs":                  {"types: {A: {count: 12, children: 2}, B: {count: 24, parents: [A]}}", 1},
		"nothing fits":                     {"types: {A: {}, B: {parents: [A]}}", 0},
		"one invariant guards another":     {"types: {A: {}, B: {count: 3, parents: [A]}}\ninvariants: ['all(B, .parent.kind == \"A\")', 'all(B, .parent != nil)']", 1},
		"a delegate":                       {"types: {A: {provides: {p: {delegates: [B.p, C.p]}}}, B: {parents: [A], provides: {p: {}}}, C: {parents: [A], provides: {p: {}}}}\ninvariants: ['all(A, .p_delegate in B)']", 1},
	} {
		if all, err := fromText(t, c.text, DefaultLimit); err != nil || len(all.Configurations) != c.want {
			t.Errorf("%s: %d, not %d; %v", name, len(all.Configurations), c.want, err)
		}
	}
}

func TestLimitsNameTheirCause(t *testing.T) {
	if _, err := fromText(t, fmt.Sprintf(acyclic, 4), 31); err != nil {
		t.Error(err)
	}
	if _, err := fromText(t, fmt.Sprintf(acyclic, 4), 30); !errors.As(err, new(LimitError)) || !strings.Contains(err.Error(), "more than 30 configurations, at 4 A") {
		t.Error(err)
	}
	fruitless := "types: {A: {count: 40, provides: {p: {}}, requires: {r: {to: [A.p]}}}}\ninvariants: ['all(A, all(A, all(A, .r?.kind == \"B\")))']"
	if _, err := fromText(t, fruitless, 30); err == nil || !strings.Contains(err.Error(), "outgrew its limit, with 0 configurations found, at 40 A") {
		t.Error(err)
	}
}

func TestInvariantsOnParametersRedrawThem(t *testing.T) {
	all, err := fromText(t, "types: {A: {count: [1, 4], parameters: {x: {range: [3, 9], whole: true}}}}\ninvariants: ['sum(A, .x) <= 11']", DefaultLimit)
	if err != nil || len(all.Configurations) != 3 || all.Dropped != 1 {
		t.Fatalf("%+v, %v", all, err)
	}
	three := all.Configurations[2].Components
	if sum := three[0].Parameters["x"] + three[1].Parameters["x"] + three[2].Parameters["x"]; sum > 11 {
		t.Error(sum)
	}
}

func TestErrorsNameTheirLine(t *testing.T) {
	const model = `types:
  Rack:
    count: [0, 1]
    provides:
      feed: {delegates: [Node.power]}
  Node:
    count: 2
    parents: [Rack]
    provides: {power: {}}
    requires:
      peer: {to: [Node.power]}
    parameters:
      load: {range: [0, 1]}
invariants:
  - all(Node, .load >= 0)
`
	for _, c := range [][4]string{
		{"[0, 1]\n", "[2, 1]\n", "3", "put the lower first"},
		{"count: 2", "count: 65", "7", "at most 64"},
		{"[Rack]", "[Rak]", "8", `did you mean "Rack"`},
		{"{delegates: [Node.power]}", "{}", "5", "needs delegates"},
		{"delegates: [Node.power]", "delegates: [Node.peer]", "5", "same direction"},
		{"to: [Node.power]", "to: [Node.peer]", "11", "not a provided interface"},
		{"{to: [Node.power]}", "{}", "11", "needs to"},
		{"to: [Node.power]", "to: [Node.power], mandatry: true", "11", `did you mean "mandatory"`},
		{"load: {range: [0, 1]}", "load: {}", "13", "needs a range"},
		{"load: {", "peer: {", "13", "is taken"},
		{"load: {", "load: {beta: [0, 1], ", "13", "at least 0.01"},
		{".load >= 0", ".per == nil", "15", `did you mean "peer"`},
		{"all(Node, .load >= 0)", "Node[0].peer == nil", "15", "no order"},
		{"all(Node, .load >= 0)", "len(Nodes) > 1", "15", `did you mean "Node"`},
		{"all(Node, .load >= 0)", "now() > now()", "15", "not available"},
		{".load >= 0", ".peer.load > 0", "15", "test for that first"},
	} {
		text := strings.Replace(model, c[0], c[1], 1)
		if _, err := fromText(t, text, DefaultLimit); err == nil || !strings.HasPrefix(err.Error(), "m.yaml:"+c[2]+":") || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("%s: %v", c[1], err)
		}
	}
}

func TestImpossibleStartsAreRefused(t *testing.T) {
	m, _ := enumerate(t, "platoon-setup-1")
	for want, start := range map[string]map[string]float64{
		"vehicle_count cannot be 6":  {"vehicle_count": 6},
		"vehicle1_docks cannot be 1": {"vehicle1_docks": 1},
		"road1.moving lacks":         {},
		"platoon1 has too few":       {"platoon_count": 1},
		"breaks invariants.0":        {"vehicle_count": 2, "road1_moving_vehicle1_connV": 1, "vehicle1_next": 2},
	} {
		if _, err := m.FromStart(start); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestALargerRoadStaysWithinTheDefaultLimit(t *testing.T) {
	// Up to four platoons hold k of the vehicles, and 0 to 14-k of the others dock, or there is no station.
	var partitions func(vehicles, platoons, least int) int
	partitions = func(vehicles, platoons, least int) int {
		total := vehicles + 2
		for size := least; size <= vehicles && platoons > 0; size++ {
			total += partitions(vehicles-size, platoons-1, size)
		}
		return total
	}
	if _, all := enumerate(t, "platoon-setup-1", "types.Vehicle.count=14", "types.Platoon.count=[0, 4]"); len(all) != partitions(14, 4, 2) {
		t.Errorf("%d, not %d", len(all), partitions(14, 4, 2))
	}
}

func BenchmarkFiveSetups(b *testing.B) {
	for b.Loop() {
		for i := range 5 {
			enumerate(b, fmt.Sprint("platoon-setup-", i+1))
		}
	}
}
