package expression_test

import (
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/expression"
)

func TestAConditionReadsItsValues(t *testing.T) {
	values := map[string]any{"now": 2, "sizes": []int{1, 3}}
	program, err := expression.CompileCondition("now in 1..2 and any(sizes, # > now)", values)
	if err != nil {
		t.Fatal(err)
	}
	for now, want := range []bool{false, true, true, false} {
		values["now"] = now
		if got, err := program.Holds(values); got != want || err != nil {
			t.Errorf("at %d: %v, %v", now, got, err)
		}
	}
}

func TestATreeJoinsPathsAndSpellsOperatorsOneWay(t *testing.T) {
	tree, err := expression.Parse("not a or sut.mode")
	if err != nil || tree.Text != "||" || tree.Children[0].Text != "!" || tree.Children[1].Text != "sut.mode" {
		t.Fatalf("%+v, %v", tree, err)
	}
}

func TestRefusals(t *testing.T) {
	for source, want := range map[string]string{
		"x < now()":                         "column 5: the function now is not available",
		"x > y":                             "column 5: unknown name y",
		"x.String()":                        "methods",
		"x + 1":                             "expected bool",
		"all(1..999999, # > 0)":             "a range may only follow in",
		strings.Repeat("!", 200) + "true":   "at most 100 deep",
		strings.Repeat(" ", 5000) + "true":  "at most 4096 bytes",
		"all(x,all(x,all(x,all(x,true))))":  "at most 3 deep",
		strings.Repeat("let a=1;", 9) + "a": "at most 8 times",
	} {
		if _, err := expression.CompileCondition(source, map[string]any{"x": 1}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: %v", source, err)
		}
	}
}
