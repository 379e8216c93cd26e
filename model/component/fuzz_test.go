package component

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/config"
)

// FuzzModel turns each configuration of whatever is accepted into a starting state and back.
func FuzzModel(f *testing.F) {
	f.Add(`types:
  B: {requires: {r: {to: [S.h, P.h], multiple: true, mandatory: true}}}
  P: {count: [0, 1], children: [1, 2], provides: {h: {delegates: [S.h]}}}
  S: {count: [1, 2], parents: [P], provides: {h: {}}, requires: {b: {to: [S.h]}}, parameters: {x: {range: [0, 9], beta: [2, 5], whole: true}}}
invariants: ['all(S, .parent != nil or .b == nil)', 'sum(map(S, .x)) > 2', 'let p = P; none(p, .h_delegate.b in .children)']`)
	f.Add("types: {A: {count: 3, parents: [A], children: 1, parameters: {x: {range: [1, 1], ignored: true}}}}")
	f.Fuzz(func(t *testing.T, text string) {
		var all Enumeration
		m, err := parse([]byte(text))
		if err == nil {
			all, err = m.Enumerate(t.Context(), 1, 50)
		}
		if err != nil {
			if _, tooLarge := errors.AsType[LimitError](err); !tooLarge && !strings.HasPrefix(err.Error(), "m.yaml") || strings.Contains(err.Error(), "\n") {
				t.Errorf("not one line that names the file: %q", err)
			}
			return
		}
		for _, c := range all.Configurations {
			if back, err := m.FromStart(m.Start(c)); err != nil || back.String() != c.String() {
				t.Errorf("%s came back as\n%s%v", c, back, err)
			}
		}
		if spread := m.Spread(all.Configurations, false); math.IsNaN(spread.Mean) {
			t.Errorf("the distances are %+v", spread)
		}
	})
}

func parse(text []byte) (*Model, error) {
	document, err := config.Parse("m.yaml", ".", text)
	if err != nil {
		return nil, err
	}
	return read(document)
}
