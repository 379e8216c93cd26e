package reduce

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/sheet"
	"github.com/gauntlet/gauntlet/suite/mutation"
)

func TestCostsUnderAnotherHeadingAreNoMutant(t *testing.T) {
	for text, refused := range map[string]bool{
		"test,stpes,m1\na,3,1\nb,2,0":                  true,
		"test,Step,m1\na,30,1\nb,2,0":                  true,
		"test,n_steps,m1\na,1,1\nb,,0\nc,2,0":          true,
		"test,Cost (s),m1\na,1,1\nb,2,0":               true,
		"test,setps,mutant,killed\na,9,m1,x\nb,2,m1,x": true,
		"test,stop,skips a step\na,1,x\nb,0,x":         false,
		"test,timer,m1\na,1,1\nb,2,1":                  false,
		"test,steps,stpes\na,1,1\nb,1,1":               false,
	} {
		if _, err := ParseMatrix([]byte(text), sheet.ParseCSV, false); (err != nil) != refused || refused && !strings.Contains(err.Error(), `rename it "steps"`) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func FuzzMatrix(f *testing.F) {
	f.Add("test,steps,m1,m2,m1 + m2\nlogin,12,1,0,1\nlogout,3,0,3,1\n", true)
	f.Add("\ufeff;case;'=a;b;notes\r\n0;t1;x;;slow\r\n1;'-t2;2,0;yes;\r\n", false)
	f.Add("test\tmutant\tkilled\na\tm + n\ttrue\nb\tm\tno\nb\tn\t2\n", false)
	f.Fuzz(func(t *testing.T, text string, byStep bool) {
		m, err := ParseMatrix([]byte(text), sheet.ParseCSV, byStep)
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Fatalf("the error is %q", err)
			}
			return
		}
		for test, steps := range m.Steps {
			if slices.ContainsFunc(m.Row(test), func(k mutation.Kill) bool { return k != 0 && (k.Step() < 1 || k.Step() > steps || k.Severity() == 0) }) {
				t.Fatalf("a test of %d steps has the kills %v", steps, m.Row(test))
			}
		}
		if pool := (&Pool{Names: m.Sequences, Steps: m.Steps, Matrix: m}); countSteps(m.All()) < 100 {
			if o := reduced(t, pool, Options{Method: Kills}); o.Mutants.Killed.Ratio() != 1 {
				t.Fatalf("the cover kills %v", o.Mutants.Killed)
			}
		}
		value := mutation.Kill.Severity
		if byStep {
			value = mutation.Kill.Step
		}
		// Names are another matter: a mutant of the long form may be called like a column.
		plain := *m
		plain.Mutants, plain.Sequences = numbered(len(m.Mutants)), numbered(len(m.Sequences))
		var written bytes.Buffer
		if err := mutation.Inert(plain.Sheet(value)).WriteCSV(&written); err != nil {
			t.Fatal(err)
		}
		if again, err := ParseMatrix(written.Bytes(), sheet.ParseCSV, byStep); err != nil || !slices.Equal(again.Kills, m.Kills) || !slices.Equal(again.Mutants, plain.Mutants) {
			t.Fatalf("%+v came back as %+v: %v", m, again, err)
		}
	})
}

func numbered(count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint("=", i))
	}
	return names
}
