package component

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// randomDefinition has up to five components. It comes with its invariant in Go.
func randomDefinition(r *rand.Rand) (Definition, func(Configuration) bool) {
	names := []string{"A", "B", "C"}[:1+r.IntN(3)]
	some := func(from []string, suffix string) (chosen []string) {
		for _, name := range from {
			if r.IntN(3) > 0 {
				chosen = append(chosen, name+suffix)
			}
		}
		if len(chosen) == 0 && len(from) > 0 {
			return []string{from[r.IntN(len(from))] + suffix}
		}
		return chosen
	}
	d, holds, left := Definition{Types: map[string]Type{}}, map[string][]string{}, 5
	for i, name := range names {
		most := 1 + r.IntN(min(4, left-(len(names)-1-i)))
		left -= most
		t := Type{Count: &setting.Range{r.IntN(most + 1), most}}
		if r.IntN(2) == 0 {
			t.Parents = some(names, "")
			t.Nested = r.IntN(5) == 0
		}
		for _, parent := range t.Parents {
			holds[parent] = append(holds[parent], name)
		}
		d.Types[name] = t
	}
	for _, name := range names {
		t := d.Types[name]
		t.Provides = map[string]Interface{"p": {Multiple: r.IntN(2) == 0, Mandatory: r.IntN(6) == 0, Delegates: some(holds[name], ".p")}}
		t.Requires = map[string]Interface{"r": {Multiple: r.IntN(2) == 0, Mandatory: r.IntN(6) == 0, Delegates: some(holds[name], ".r"), To: some(names, ".p")}}
		if len(holds[name]) > 0 && r.IntN(3) > 0 {
			t.Children = &setting.Range{1, 1 + r.IntN(3)}
		}
		d.Types[name] = t
	}
	switch r.IntN(3) {
	case 0:
		return d, func(Configuration) bool { return true }
	case 1:
		d.Invariants = []string{"all(A, .parent != nil or .r == nil or .r == [])"}
		return d, func(c Configuration) bool {
			return !slices.ContainsFunc(c.OfType("A"), func(a int) bool { return c.Components[a].Parent == NoParent && c.Bound(a, "r") != nil })
		}
	}
	d.Invariants = []string{"count(A, .parent == nil and .p != nil and .p != []) != 1"}
	return d, func(c Configuration) bool {
		served := 0
		for _, a := range c.OfType("A") {
			if c.Components[a].Parent == NoParent && slices.ContainsFunc(c.Bindings, func(l Link) bool { return l.To == a }) {
				served++
			}
		}
		return served != 1
	}
}

// product calls visit with every choice of one number below each size.
func product(sizes []int, visit func([]int)) {
	choice := make([]int, len(sizes))
	for i := 0; !slices.Contains(sizes, 0); {
		visit(choice)
		for i = 0; i < len(sizes); i++ { //nolint:intrange // A range would leave i one short.
			if choice[i] = (choice[i] + 1) % sizes[i]; choice[i] > 0 {
				break
			}
		}
		if i == len(sizes) {
			return
		}
	}
}

// leastSpelling tries every renaming.
func leastSpelling(c Configuration) string {
	least, name := "", make([]byte, len(c.Components))
	var assign func(at, used int)
	assign = func(at, used int) {
		for n := range name {
			if at < len(name) && used>>n&1 == 0 && c.Components[n].Type == c.Components[at].Type {
				name[at] = byte(n)
				assign(at+1, used|1<<n)
			}
		}
		if at < len(name) {
			return
		}
		spelling := make([]byte, 7*len(name))
		for i, component := range c.Components {
			if spelling[7*name[i]] = component.Type[0]; component.Parent >= 0 {
				spelling[7*name[i]+1] = 1 + name[component.Parent]
			}
		}
		for _, l := range c.Bindings {
			spelling[7*name[l.From]+2] |= 1 << name[l.To]
		}
		for _, l := range c.Delegations {
			spelling[7*name[l.From]+3+l.FromInterface[0]-'p'] = 1 + name[l.To]
		}
		if least == "" || string(spelling) < least {
			least = string(spelling)
		}
	}
	assign(0, 0)
	return least
}

func cyclic(links []Link, size int) bool {
	depth := make([]int, size)
	for range size + 1 {
		for _, l := range links {
			depth[l.To] = max(depth[l.To], depth[l.From]+1)
		}
	}
	return slices.ContainsFunc(depth, func(d int) bool { return d >= size })
}

// bruteForce tries every count, parent, delegation and set of bindings. It gives up on models with too many.
func bruteForce(d Definition, invariant func(Configuration) bool) (forms map[string]bool, small bool) {
	forms, small = map[string]bool{}, true
	names := slices.Sorted(maps.Keys(d.Types))
	product(slices.Repeat([]int{5}, len(names)), func(counts []int) {
		var c Configuration
		for i, name := range names {
			if bounds := d.Types[name].Count; counts[i] < bounds[0] || counts[i] > bounds[1] {
				return
			}
			c.Components = append(c.Components, slices.Repeat([]Component{{Type: name}}, counts[i])...)
		}
		n := len(c.Components)
		product(slices.Repeat([]int{n + 1}, n), func(parents []int) {
			var family []Link
			for i, parent := range parents {
				t := d.Types[c.Components[i].Type]
				if c.Components[i].Parent = parent - 1; parent == 0 && t.Nested || parent > 0 && !slices.Contains(t.Parents, c.Components[parent-1].Type) {
					return
				} else if parent > 0 {
					family = append(family, Link{From: parent - 1, To: i})
				}
			}
			if small && !cyclic(family, n) {
				small = bruteLinks(d, c, family, func(c Configuration) {
					if invariant(c) {
						forms[leastSpelling(c)] = true
					}
				})
			}
		})
	})
	return forms, small
}

func bruteLinks(d Definition, c Configuration, family []Link, visit func(Configuration)) (small bool) {
	var possible []Link
	var delegations [][]Link
	var sizes []int
	for i, component := range c.Components {
		t, children := d.Types[component.Type], targets(family, i, "")
		for j, other := range c.Components {
			if i != j && other.Parent == component.Parent && slices.Contains(t.Requires["r"].To, other.Type+".p") {
				possible = append(possible, Link{i, "r", j, "p"})
			}
		}
		if len(t.Provides["p"].Delegates) == 0 {
			continue
		}
		if t.Children == nil && len(children) < 2 || t.Children != nil && (len(children) < t.Children[0] || len(children) > t.Children[1]) {
			return true
		}
		for _, name := range []string{"p", "r"} {
			var options []Link
			for _, child := range children {
				if slices.Contains(slices.Concat(t.Provides[name].Delegates, t.Requires[name].Delegates), c.Components[child].Type+"."+name) {
					options = append(options, Link{i, name, child, name})
				}
			}
			delegations, sizes = append(delegations, options), append(sizes, len(options))
		}
	}
	if len(possible) > 12 {
		return false
	}
	product(append(sizes, 1<<len(possible)), func(choice []int) {
		c.Bindings, c.Delegations = nil, nil
		var bound, taken [5][2]int
		for i, options := range delegations {
			l := options[choice[i]]
			c.Delegations = append(c.Delegations, l)
			taken[l.To][(l.ToInterface[0]-'p')/2]++
		}
		for i, l := range possible {
			if choice[len(sizes)]>>i&1 != 0 {
				c.Bindings = append(c.Bindings, l)
				bound[l.To][0]++
				bound[l.From][1]++
			}
		}
		for i, component := range c.Components {
			for side, p := range []Interface{d.Types[component.Type].Provides["p"], d.Types[component.Type].Requires["r"]} {
				if b, t := bound[i][side], taken[i][side]; t > 0 && b > 0 || b > 1 && !p.Multiple || b+t == 0 && p.Mandatory {
					return
				}
			}
		}
		if !cyclic(c.Bindings, len(c.Components)) {
			visit(c)
		}
	})
	return true
}

func TestRandomModelsAgreeWithBruteForce(t *testing.T) {
	r, nested, total := rand.New(rand.NewPCG(1, 2)), 0, 0
	for compared := 0; compared < 300; {
		d, invariant := randomDefinition(r)
		m, err := New(d)
		if err != nil {
			continue
		}
		want, small := bruteForce(d, invariant)
		if !small {
			continue
		}
		compared += min(1, len(want))
		all, err := m.Enumerate(t.Context(), 1, MaxLimit)
		got := map[string]bool{}
		for _, c := range all.Configurations {
			got[leastSpelling(c)] = true
			nested += min(1, len(c.Delegations))
			if back, err := m.FromStart(m.Start(c)); err != nil || fmt.Sprint(back) != fmt.Sprint(c) {
				t.Fatalf("%v came back as %v, %v", c, back, err)
			}
		}
		if total += len(want); err != nil || len(all.Configurations) != len(want) || !maps.Equal(got, want) {
			t.Fatalf("%+v: %d configurations, %d of them distinct, instead of %d; %v", d, len(all.Configurations), len(got), len(want), err)
		}
	}
	if t.Logf("%d configurations, %d with delegations", total, nested); nested < 200 {
		t.Error("the models are too simple to show much")
	}
}
