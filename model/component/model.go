// Package component enumerates the initial configurations of a component system, each
// once up to renaming, and samples a few that differ as much or as little as possible.
//
//	model, err := component.Load("platoon-setup-1")
//	all, err := model.Enumerate(ctx, seed, component.DefaultLimit)
//	ten, err := model.Sample(ctx, all.Configurations, component.Sampling{Count: 10})
//
// A game declares [Model.StartFields] and reads them with [Model.FromStart].
package component

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/setting"
)

// The limits of a model.
const (
	MaxComponents = 64 // in one configuration
	MaxInterfaces = 16 // of one type
	MaxParameters = 32 // of one type
)

// Definition is a model as its file states it.
type Definition struct {
	Version    int             `yaml:"version" min:"0" max:"1"`
	Types      map[string]Type `yaml:"types"`
	Invariants []string        `yaml:"invariants"`
}

// Type describes the components of one kind. It is composite if a type names it as a parent.
type Type struct {
	// Count bounds how many there are; nil means one.
	Count   *setting.Range `yaml:"count" min:"0" max:"64"`
	Parents []string       `yaml:"parents"`
	// Nested components never stand at the top level.
	Nested bool `yaml:"nested"`
	// Children bounds the children of a composite; nil means two or more.
	Children   *setting.Range       `yaml:"children" min:"1" max:"64"`
	Provides   map[string]Interface `yaml:"provides"`
	Requires   map[string]Interface `yaml:"requires"`
	Parameters map[string]Parameter `yaml:"parameters"`
}

// Interface is single and optional unless it says otherwise. It names others as Type.interface.
type Interface struct {
	Multiple  bool `yaml:"multiple"`
	Mandatory bool `yaml:"mandatory"`
	// To lists the provided interfaces that a required one may bind to.
	To []string `yaml:"to"`
	// Delegates lists the children's interfaces that a composite's may go to.
	Delegates []string `yaml:"delegates"`
}

// Parameter is a number that is drawn from a Beta distribution stretched over Range.
type Parameter struct {
	Range *setting.Span `yaml:"range" min:"-1e15" max:"1e15"`
	// Beta holds the two shapes; nil means uniform.
	Beta  *[2]float64 `yaml:"beta" min:"0.01" max:"1000"`
	Whole bool        `yaml:"whole"`
	// Ignored parameters do not count towards the distance of two configurations.
	Ignored bool `yaml:"ignored"`
}

// Model is a checked definition. It serves one goroutine at a time.
type Model struct {
	kinds      []*kind // by name
	ports      []*port
	invariants []*invariant
	fields     []field
	// locate adds the line to an error that is found while enumerating.
	locate func(error) error
}

// kind is a Type whose names are resolved.
type kind struct {
	Type
	id              uint8
	name            string
	count, children setting.Range
	parents, holds  []*kind
	ports           []*port
	parameters      []string
}

// port is an Interface whose names are resolved.
type port struct {
	Interface
	id            int
	owner         *kind
	name          string
	required      bool
	to, delegates []*port
	// from holds the required interfaces that may bind to a provided one.
	from []*port
}

func (k *kind) key() string { return "types." + k.name }

func (p *port) String() string { return p.owner.name + "." + p.name }

func (p *port) key() string {
	if p.required {
		return p.owner.key() + ".requires." + p.name
	}
	return p.owner.key() + ".provides." + p.name
}

// New checks a definition. Its errors are [setting.Error]s.
func New(definition Definition) (*Model, error) {
	if err := setting.Check(definition); err != nil {
		return nil, err
	}
	if len(definition.Types) == 0 {
		return nil, setting.Errorf("types", "needs at least one type of component")
	}
	m, most := &Model{locate: func(err error) error { return err }}, 0
	for _, name := range slices.Sorted(maps.Keys(definition.Types)) {
		k, err := m.declare(name, definition.Types[name])
		if err != nil {
			return nil, err
		}
		if most += k.count[1]; most > MaxComponents || len(m.kinds) > MaxComponents {
			return nil, setting.Errorf(k.key()+".count", "a model may have at most %d components, and as many types", MaxComponents)
		}
	}
	for _, step := range []func(*kind) error{m.resolveParents, m.resolvePorts, checkNesting, checkParameters} {
		for _, k := range m.kinds {
			if err := step(k); err != nil {
				return nil, err
			}
		}
	}
	for i, source := range definition.Invariants {
		if err := m.addInvariant(setting.Path("invariants", i), source); err != nil {
			return nil, err
		}
	}
	return m, m.layOutFields()
}

var identifier = regexp.MustCompile(`^\pL[\pL\d_]*$`)

func checkName(key, name string, taken []string) error {
	switch {
	case !identifier.MatchString(name):
		return setting.Errorf(key, "a name has letters, digits and underscores, and starts with a letter")
	case slices.Contains(taken, name):
		return setting.Errorf(key, "the name %q is taken", name)
	}
	return nil
}

func (m *Model) declare(name string, t Type) (*kind, error) {
	k := &kind{
		Type: t, id: uint8(len(m.kinds)), name: name, parameters: slices.Sorted(maps.Keys(t.Parameters)),
		count: *cmp.Or(t.Count, &setting.Range{1, 1}), children: *cmp.Or(t.Children, &setting.Range{2, MaxComponents}),
	}
	m.kinds = append(m.kinds, k)
	err := cmp.Or(checkName(k.key(), name, nil), setting.Ordered(k.key()+".count", k.count), setting.Ordered(k.key()+".children", k.children))
	if len(t.Provides)+len(t.Requires) > MaxInterfaces || len(t.Parameters) > MaxParameters {
		return nil, setting.Errorf(k.key(), "a type may have at most %d interfaces and %d parameters", MaxInterfaces, MaxParameters)
	}
	taken := []string{typeField, parentField, childrenField}
	for side, interfaces := range []map[string]Interface{t.Provides, t.Requires} {
		for _, name := range slices.Sorted(maps.Keys(interfaces)) {
			p := &port{Interface: interfaces[name], id: len(m.ports), owner: k, name: name, required: side == 1}
			m.ports, k.ports = append(m.ports, p), append(k.ports, p)
			err, taken = cmp.Or(err, checkName(p.key(), name, taken)), append(taken, name, name+delegateSuffix)
		}
	}
	for _, name := range k.parameters {
		err = cmp.Or(err, checkName(k.key()+".parameters."+name, name, taken))
	}
	return k, err
}

func (k *kind) String() string { return k.name }

func join[T fmt.Stringer](items []T) string {
	return strings.Join(namesOf(items), " or ")
}

func namesOf[T fmt.Stringer](items []T) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.String()
	}
	return names
}
