package covering

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func FuzzModel(f *testing.F) {
	f.Add("parameters:\n  os: [linux, mac]\n  v: [3.9, 3.10]\n  n: [1, 8]\n  x: [0.5, 2]\n  g: [true, false]\nconstraints:\n  - os != 'mac' or v in ['3.9']\n  - let k = n * x; not g or k >= 4")
	f.Add("parameters: {a: [1], b: ['=x', '']}")
	f.Fuzz(func(t *testing.T, text string) {
		array, err := cover(t, text, Options{Strength: 2, Candidates: 2})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "p.yaml:") || strings.Contains(err.Error(), "\n") {
				t.Errorf("not one line that names the file: %q", err)
			}
			return
		}
		if err := errors.Join(array.WriteCSV(io.Discard), array.WriteJSON(io.Discard)); err != nil || len(array.Rows) == 0 {
			t.Errorf("%d rows, and %v", len(array.Rows), err)
		}
	})
}
