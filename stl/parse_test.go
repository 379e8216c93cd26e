package stl

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestSpellingsAndPrecedence(t *testing.T) {
	for text, same := range map[string]string{
		"G[0,100] y5−y4 ≤ 40":                         "always[0,100] ((y5 - y4) <= 40)",
		"□_[0, 70] ◇_[0,30] x ≥ 15":                   "G[0,70] (F[0,30] (x >= 15))",
		"alw_[0:5] (ev_[1:2] (x > 1))":                "[][0,5] <>[1,2] x > 1",
		"ALWAYS (a AND NOT b)":                        "G(a && !b)",
		"G[0,5] a >= 9 implies G[5,20] b >= 9":        "(G[0,5] a >= 9) -> (G[5,20] b >= 9)",
		"a or b and c U d -> e -> f":                  "(a or (b and (c until d))) implies (e implies f)",
		"Initially |x| < 1 -> G initially - 1 > 0":    `(abs(x) < 1) -> G ("initially" - 1 > 0)`,
		"initially (p -> F q) and initially":          `(p -> F q) and "initially"`,
		"0 <= x < 5":                                  "0 <= x and x < 5",
		"|x - 1| < 2 | |y| > 3":                       "abs(x - 1) < 2 or abs(y) > 3",
		"a - b - c * d / 2 ^ -e < -1":                 "((a - b) - ((c * d) / (2 ** (-e)))) < (-1)",
		"G F - U > G * 2":                             `always ("F" - "U" > "G" * 2)`,
		"G[0,inf) x<-1e-3":                            "G (x < -0.001)",
		"not (a > 1 and eventually robot.speed <= 2)": "a <= 1 or always robot.speed > 2",
	} {
		got, err := Parse(text)
		want, wantErr := Parse(same)
		if err != nil || wantErr != nil || !reflect.DeepEqual(got.root, want.root) {
			t.Errorf("%s is not %s (%v, %v)", text, same, err, wantErr)
		}
	}
}

func TestAnErrorPointsAtItsColumn(t *testing.T) {
	for text, want := range map[string]string{
		"":                     "column 1: expected a name",
		"□ (x ≤ 1":             `column 9: expected ")"`,
		"G x > 1)":             "column 8: expected an operator",
		"G[5,2] x > 1":         "column 2: the window ends before",
		"G[-1,2] x > 1":        "column 3: a window's bound",
		"G[0,T] x > 1":         "column 5: a window's bound",
		"G[0,5s] x > 1":        `column 6: expected "]"`,
		"G x − 1":              "column 3: this is a number",
		"(x > 1) + 2 > 3":      "column 1: this is a condition",
		"x ≥ 1 # why":          "column 7: '#' has no meaning",
		"allways(x > 1)":       `column 1: there is no function "allways"; did you mean "always"?`,
		"G (initially p -> q)": `column 4: "initially" cannot stand inside`,
		"initially p until q":  `column 1: "initially" cannot stand inside`,
		"min(x) > 1":           `column 6: expected ","`,
		"x > 1e999":            "column 5: the number is too large",
		`G "wheel speed > 1`:   "column 3: this quote",
		"x > 1 and and y > 2":  "column 11: expected a name",
	} {
		if _, err := Parse(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func TestAmbiguityShowsBothReadings(t *testing.T) {
	for text, want := range map[string]string{
		"always x > 1 and y > 1":             "'always (x > 1 and y > 1)' or '(always x > 1) and y > 1'",
		"◇[0,2] x ≥ 1\n ∨ y":                 "'◇[0,2] (x ≥ 1 ∨ y)' or '(◇[0,2] x ≥ 1) ∨ y'",
		"not G F a -> b or c":                "'G F (a -> b or c)' or '(G F a) -> b or c'",
		"G (a) and b and G c":                "'G ((a) and b)' or '(G (a)) and b'",
		"G (a and F b or c)":                 "'F (b or c)' or '(F b) or c'",
		"always p implies eventually[0,5] q": "'always (p implies eventually[0,5] q)' or '(always p) implies eventually[0,5] q'",
		"G[0,99] (p) -> F[0,5] (q)":          "'G[0,99] ((p) -> F[0,5] (q))' or '(G[0,99] (p)) -> F[0,5] (q)'",
		"G p or F[0,5] q":                    "'G (p or F[0,5] q)' or '(G p) or F[0,5] q'",
		"G p -> G[0,5] q":                    "'G (p -> G[0,5] q)' or '(G p) -> G[0,5] q'",
		"G p -> q U r":                       "'G (p -> q U r)' or '(G p) -> q U r'",
	} {
		formula, err := Parse(text)
		if err != nil {
			t.Fatal(text, err)
		}
		if got := formula.Ambiguity; got == nil || !strings.HasSuffix(got.Problem, want) {
			t.Errorf("%q gives %v, want %s", text, got, want)
		}
	}
}

func TestAConditionMustSayWhenItIsJudged(t *testing.T) {
	for text, bare := range map[string]string{
		"abs(angle) < 0.1":             "abs(angle) < 0.1",
		"not crashed":                  "not crashed",
		"((a + b) * 2 > 3)":            "(a + b) * 2 > 3",
		"F > 1 and 0 < G < 2":          "F > 1 and 0 < G < 2",
		"p implies eventually[0,5] q":  "p implies eventually[0,5] q",
		"y > 1 and eventually x > 1":   "y > 1",
		"(F goal) and (p or F[0,5] q)": "p or F[0,5] q",
		"p until q and r":              "r",
		"initially p implies q":        "q",
	} {
		formula, err := Parse(text)
		want := fmt.Sprintf("'always (%[1]s)' for every sample, or 'initially (%[1]s)' for the first alone", bare)
		if err != nil || formula.Ambiguity == nil || !strings.HasSuffix(formula.Ambiguity.Problem, want) {
			t.Fatalf("%q gives %+v and %v, want %s", text, formula, err, want)
		}
		for _, word := range []string{"always", "initially"} {
			mended, err := Parse(strings.Replace(text, bare, word+" ("+bare+")", 1))
			if err != nil || mended.Ambiguity != nil || word == "initially" && !reflect.DeepEqual(mended.root, formula.root) {
				t.Errorf("%q with %s gives %+v and %v", text, word, mended, err)
			}
		}
	}
}

func TestPlainFormulasAreNotAmbiguous(t *testing.T) {
	for _, text := range []string{
		"true", "p until q", "not eventually p", "always (x > 1 and y > 1)", "(always x > 1) and y > 1 and z", "(G p) -> F[0,5] q",
		"G a and G b or G c", "G F a -> G F b and G c", "G p and F[0,5] q", "G p -> initially q", "initially p implies always q",
		// The shapes of the ARCH-COMP benchmarks.
		"(always[0,30] p) implies (always[0,20] q)", "alw_[0,30] (w < 3000) => alw_[0,4] (v < 35)",
		"G[0,30] ((not g and F[0.001,0.1] g) -> F[0.001,0.1] G[0,2.5] g)",
		"G[11,50] ((a < 8.8 and F[0,0.05] a > 40) or (a > 40 and F[0,0.05] a < 8.8) -> G[1,5] |m| < 0.008)",
		"G[1,37] (|p - r| > 0.005 + 0.03 * |r| -> F[0,2] G[0,1] not (0.005 + 0.03 * |r| <= |p - r|))",
		"F[0,1] (p > 3.2) and F[1,1.5] (G[0,0.5] (1.75 < p < 2.25)) and G[2,3] (1.825 < p < 2.175)",
		"G[0,80] (G[0,20] a <= 20 or F[0,20] b >= 40)", "G[0,72] F[0,8] (G[0,5] a >= 9 -> G[5,20] b >= 9)",
		"G[0,10] (n <= 15) and F[0,10] (n >= 8)",
	} {
		if formula, err := Parse(text); err != nil || formula.Ambiguity != nil {
			t.Errorf("%q gives %+v and %v", text, formula, err)
		}
	}
}

func TestLimits(t *testing.T) {
	if _, err := Parse(strings.Repeat("(", MaxDepth) + "x" + strings.Repeat(")", MaxDepth)); err != nil {
		t.Error(err)
	}
	for _, opener := range []string{"(", "!", "G ", "-", "abs(", "x -> ", "x U ", "x^", "| "} {
		for _, count := range []int{MaxDepth + 1, 1_000_000} {
			if _, err := Parse(strings.Repeat(opener, count) + "x"); err == nil || !strings.Contains(err.Error(), "64 deep") {
				t.Errorf("%d of %q give %v", count, opener, err)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"G[0,2] (x > 1 -> y U[1,3] |x| / y <= 2)", "not (1 +", "F", "!(1) -> G", "true U false", "initially (p or F q) and r"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		formula, err := Parse(text)
		if mistake, ok := errors.AsType[*Error](err); ok {
			if mistake.Column < 1 || mistake.Column > len(text)+1 {
				t.Fatal(err)
			}
			return
		}
		formula.Ceiling(make([]Range, len(formula.Signals)))
		if _, err := formula.Robustness(make([]float64, 1+len(formula.Signals))); err != nil {
			t.Fatal(err)
		}
	})
}

func ExampleFormula_Robustness() {
	formula, _ := Parse("always (speed > 100 implies eventually[0,2] speed <= 90)")
	fmt.Println(formula.Robustness([]float64{0, 80, 1, 120, 2, 110, 3, 95, 4, 70}))
	// Output: -5 <nil>
}
