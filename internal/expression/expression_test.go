package expression_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/internal/expression"
)

func TestAConditionReadsItsValues(t *testing.T) {
	values := map[string]any{"now": 2, "sizes": []int{1, 3}}
	program, err := expression.Compile("now in 1..2 and any(sizes, # > now)", values)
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
		"x < now()":                        "column 5: the function now is not available",
		"x > y":                            "column 5: unknown name y",
		"x.String()":                       "methods",
		"x + 1":                            "expected bool",
		"all(1..999999, # > 0)":            "a range may only follow in",
		strings.Repeat("!", 200) + "true":  "at most 100 deep",
		strings.Repeat(" ", 5000) + "true": "at most 4096 bytes",
		"all(x,all(x,all(x,all(x,true))))": "at most 3 deep",
		"let a='x';" + strings.Repeat("let a=a+a+a+a+a+a+a+a+a+a;", 8) + "a==''": "passes the limit",
		"let a=[" + strings.Repeat("1,", 999) + "1];all(a,all(a,all(a,true)))":   "passes the limit",
	} {
		if _, err := expression.Compile(source, map[string]any{"x": 1}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: %v", source, err)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, source := range []string{
		"n in 1..3 and not (word in ['a', 'b'])", "let k = n ** 2; k % 3 == 1 ? word + 'x' != '' : false",
		"all(things, .next?.next == nil or sum(map(things, .size)) > mean([1, 2.5]))", "count(filter(things, # != .next), true) > len(word)",
	} {
		f.Add(source)
	}
	// A thing refers to itself, as components refer to each other.
	thing := map[string]any{"size": 2}
	thing["next"] = thing
	values := map[string]any{"n": 2, "word": "b", "things": []any{thing}}
	f.Fuzz(func(t *testing.T, source string) {
		condition, err := expression.Compile(source, values)
		if err == nil {
			_, err = condition.Holds(values)
		}
		if fault, ok := errors.AsType[*expression.Error](err); err != nil && (!ok || fault.Column < 1 || fault.Column > len(source)+1) {
			t.Errorf("%q has no column in the source", err)
		}
	})
}
