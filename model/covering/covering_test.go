package covering

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gauntlet/gauntlet/internal/config"
)

func cover(t *testing.T, text string, options Options) (*Array, error) {
	document, err := config.Parse("p.yaml", ".", []byte(text))
	if err != nil {
		return nil, err
	}
	model, err := decode("p.yaml", document)
	if err != nil {
		return nil, err
	}
	return model.Cover(t.Context(), options)
}

func parametersOf(sizes []int) string {
	var text strings.Builder
	text.WriteString("parameters:\n")
	for p, size := range sizes {
		values := make([]string, size)
		for v := range values {
			values[v] = fmt.Sprint(v)
		}
		fmt.Fprintf(&text, "  p%d: [%s]\n", p, strings.Join(values, ", "))
	}
	return text.String()
}

func addTuples(tuples map[[7]int]bool, row []int, strength int) {
	for subset := range uint(1) << len(row) {
		if bits.OnesCount(subset) != strength {
			continue
		}
		var tuple [7]int
		for p, value := range row {
			tuple[p] = (value + 1) * int(subset>>p&1)
		}
		tuples[tuple] = true
	}
}

func TestCoversEveryValidTupleWithValidRows(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(1, 4), 2, 6).Draw(t, "sizes")
		strength := rapid.IntRange(1, min(4, len(sizes))).Draw(t, "strength")
		var bans [][][2]int
		var constraints []string
		for range rapid.IntRange(0, 12).Draw(t, "constraints") {
			var ban [][2]int
			var terms []string
			for _, p := range rapid.SliceOfNDistinct(rapid.IntRange(0, len(sizes)-1), 2, min(3, len(sizes)), rapid.ID).Draw(t, "parameters") {
				value := rapid.IntRange(0, sizes[p]-1).Draw(t, "value")
				ban, terms = append(ban, [2]int{p, value}), append(terms, fmt.Sprintf("p%d != %d", p, value))
			}
			bans, constraints = append(bans, ban), append(constraints, strings.Join(terms, " or "))
		}
		valid := func(row []int) bool {
			return !slices.ContainsFunc(bans, func(ban [][2]int) bool {
				return !slices.ContainsFunc(ban, func(pair [2]int) bool { return row[pair[0]] != pair[1] })
			})
		}
		all, want, got := map[[7]int]bool{}, map[[7]int]bool{}, map[[7]int]bool{}
		var visit func(row []int)
		visit = func(row []int) {
			if len(row) < len(sizes) {
				for value := range sizes[len(row)] {
					visit(append(row, value))
				}
			} else if addTuples(all, row, strength); valid(row) {
				addTuples(want, row, strength)
			}
		}
		visit(nil)
		array, err := cover(outer, parametersOf(sizes)+"constraints: ["+strings.Join(constraints, ", ")+"]", Options{Strength: strength, Candidates: 3})
		if (err != nil) != (len(want) == 0) {
			t.Fatalf("%d valid tuples: %v", len(want), err)
		} else if err != nil {
			return
		}
		for _, named := range array.Rows {
			var row []int
			for _, name := range array.Parameters {
				row = append(row, named[name].(int))
			}
			if addTuples(got, row, strength); !valid(row) {
				t.Fatalf("the row %v is not valid", row)
			}
		}
		if len(got) != len(want) || array.Tuples != len(want) || array.Excluded != len(all)-len(want) {
			t.Fatalf("covered %d of %d valid tuples among %d, and reported %d and %d", len(got), len(want), len(all), array.Tuples, array.Excluded)
		}
	})
}

func TestArraysAreSmall(t *testing.T) {
	for _, test := range []struct {
		sizes          []int
		strength, most int
	}{
		{[]int{3, 3, 3, 2, 3, 3}, 2, 16}, {[]int{3, 3, 3, 2, 3, 3}, 3, 50},
		{slices.Repeat([]int{3}, 13), 2, 21}, {slices.Repeat([]int{2}, 100), 2, 17},
	} {
		array, err := cover(t, parametersOf(test.sizes), Options{Strength: test.strength, Seed: 1})
		if err != nil {
			t.Fatal(err)
		}
		if t.Logf("%d parameters, strength %d: %d rows for %d tuples", len(test.sizes), test.strength, array.Count, array.Tuples); array.Count > test.most {
			t.Errorf("more than %d rows", test.most)
		}
	}
}

func TestValuesStayAsWrittenAndInert(t *testing.T) {
	array, err := cover(t, "parameters: {'=a': ['=1+1'], b: [-1], c: [3.10], d: ['x,y'], e: [007], f: [no, yes], g: [True]}\nconstraints: [f == 'no' and c == '3.10' and g]", Options{Strength: 2})
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := array.WriteCSV(&text); err != nil || text.String() != "'=a,b,c,d,e,f,g\n'=1+1,-1,3.10,\"x,y\",007,no,true\n" {
		t.Errorf("%q, %v", text.String(), err)
	}
	if !slices.Equal(array.Notes, []string{`The constraints never let f be "yes".`}) {
		t.Error(array.Notes)
	}
}

func TestRefusals(t *testing.T) {
	const head = "parameters:\n  os: [linux, mac]\n  n: [1, 2]\nconstraints:\n"
	var apart strings.Builder
	for i := range 12 * 12 {
		if i/12 < i%12 {
			fmt.Fprintf(&apart, "  - p%d != p%d\n", i/12, i%12)
		}
	}
	pigeons := parametersOf(slices.Repeat([]int{11}, 12)) + "constraints:\n" + apart.String()
	for _, test := range [][2]string{
		{head + "  - os == 'linx'", `p.yaml:5: constraints.0: column 7: os has no value "linx"`},
		{head + "  - os not in ['mac', 'bsd']", `no value "bsd"`},
		{head + "  - n in ['1']", "without quotes"},
		{head + "  - os == linux", `no parameter "linux"`},
		{head + "  - n + 1", "p.yaml:5:"},
		{head + "  - now() != nil", "not available"},
		{head + "  - n > 2", "no values satisfy"},
		{head + "  - n > 1\n  - n < 2", "no row satisfies"},
		{head + "  - !(n == 1) && n > 0", "p.yaml:5:"},
		{head + "  - ! (n == 1)", `p.yaml:5: constraints.0: a value that starts with "!" needs quotes`},
		{"parameters: {a: [x, x]}", "twice"},
		{"parameters: {a: [x]}", "strength"},
		{"parameter: {a: [x]}", "parameters"},
		{parametersOf([]int{200, 200}), "rows"},
		{parametersOf(slices.Repeat([]int{10}, 300)), "tuples"},
		{pigeons, "too hard"},
	} {
		if _, err := cover(t, test[0], Options{Strength: 2}); err == nil || !strings.Contains(err.Error(), test[1]) {
			t.Errorf("want %q, got %v", test[1], err)
		}
	}
}
