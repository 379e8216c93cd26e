// Package covering builds covering arrays: few rows of parameter values, in which every valid
// combination of any t parameters' values occurs.
package covering

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/expression"
	"github.com/gauntlet/gauntlet/internal/setting"
)

// Limits on a model and its array.
const (
	MaxParameters = 1000
	MaxValues     = 1000 // of one parameter
	MaxStrength   = 6
	MaxTuples     = 2_000_000
	MaxRows       = 20_000    // that the parameters of one tuple alone would need
	MaxTable      = 2_000_000 // combinations of the parameters that each constraint names, summed
)

// Model is parameters, and constraints on their values.
type Model struct {
	source     string
	parameters []parameter
	rules      []*rule
	notes      []string
}

type parameter struct {
	name string
	// texts has the values as written, and values has them as constraints see them.
	texts  []string
	values []any
}

// Load reads a model from a YAML file.
func Load(path string) (*Model, error) {
	document, err := config.Load(path)
	if err != nil {
		return nil, err
	}
	return decode(path, document)
}

func decode(source string, document *config.Document) (*Model, error) {
	var file struct {
		Parameters  config.Value `yaml:"parameters"`
		Constraints []string     `yaml:"constraints"`
	}
	if err := document.Decode(&file, nil); err != nil {
		return nil, err
	}
	entries, err := file.Parameters.Entries("parameters")
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 || len(entries) > MaxParameters {
		return nil, document.Locate(setting.Errorf("parameters", "needs from 1 to %d names, each with its values, as in os: [linux, windows]", MaxParameters))
	}
	m := &Model{source: source}
	for _, entry := range entries {
		p, err := readParameter(entry)
		if err != nil {
			return nil, err
		}
		m.parameters = append(m.parameters, p)
	}
	room := MaxTable
	for i, constraint := range file.Constraints {
		r, err := m.tabulate(constraint, room)
		if err != nil {
			return nil, document.Locate(setting.Errorf(setting.Path("constraints", i), "%v", err))
		}
		if !slices.Contains(r.allowed, false) {
			m.notes = append(m.notes, fmt.Sprintf("The constraint %q excludes nothing.", constraint))
		}
		m.rules, room = append(m.rules, r), room-len(r.allowed)
	}
	return m, nil
}

func readParameter(entry config.Assignment) (parameter, error) {
	p, key := parameter{name: entry.Key}, setting.Join("parameters", entry.Key)
	items, err := entry.Items(key)
	if err != nil {
		return p, err
	}
	if len(items) > MaxValues {
		return p, entry.Errorf(key, "has %d values; the limit is %d", len(items), MaxValues)
	}
	for _, item := range items {
		text, ok := item.Text()
		if !ok {
			return p, item.Errorf(key, "each value must be a word or a number; put null, an empty value or one with a colon in quotes")
		}
		if slices.Contains(p.texts, text) {
			return p, item.Errorf(key, "has the value %q twice", text)
		}
		p.texts = append(p.texts, text)
	}
	for _, read := range []func([]string) []any{allAs[bool], allAs[int], allAs[float64]} {
		if p.values = read(p.texts); p.values != nil {
			return p, nil
		}
	}
	for _, text := range p.texts {
		p.values = append(p.values, text)
	}
	return p, nil
}

// version matches the likes of 3.10, which as a number would be 3.1 and come before 3.9.
var version = regexp.MustCompile(`^\d+\.[1-9]\d*0$`)

// allAs reads texts as distinct JSON values of one type, or returns nil.
func allAs[T comparable](texts []string) (values []any) {
	for _, text := range texts {
		var value *T
		if err := json.Unmarshal([]byte(strings.ToLower(text)), &value); err != nil || value == nil || version.MatchString(text) || slices.Contains(values, any(*value)) {
			values = nil
			break
		}
		values = append(values, *value)
	}
	return values
}

func (m *Model) sizes() (sizes []int) {
	for _, p := range m.parameters {
		sizes = append(sizes, len(p.values))
	}
	return sizes
}

// tabulate evaluates a constraint on every combination of the parameters that it names.
func (m *Model) tabulate(constraint string, room int) (*rule, error) {
	tree, err := expression.Parse(constraint)
	if err != nil {
		return nil, err
	}
	r := &rule{}
	if err := m.gather(tree, r, nil); err != nil {
		return nil, err
	}
	if len(r.parameters) == 0 {
		return nil, errors.New("names no parameter")
	}
	size, sizes, row, values := 1, m.sizes(), make([]int, len(m.parameters)), map[string]any{}
	for _, p := range r.parameters {
		if size *= sizes[p]; size > room {
			return nil, fmt.Errorf("the constraints' parameters have more than %d combinations, which is the limit; write several constraints with few parameters each", MaxTable)
		}
		values[m.parameters[p].name] = m.parameters[p].values[0]
	}
	condition, err := expression.Compile(constraint, values)
	if err != nil {
		return nil, err
	}
	r.allowed = make([]bool, size)
	for index := range size {
		spell(index, r.parameters, sizes, row)
		for _, p := range r.parameters {
			values[m.parameters[p].name] = m.parameters[p].values[row[p]]
		}
		if r.allowed[index], err = condition.Holds(values); err != nil {
			return nil, fmt.Errorf("%w, with %v", err, values)
		}
	}
	if !slices.Contains(r.allowed, true) {
		return nil, errors.New("no values satisfy it")
	}
	return r, nil
}

// gather adds the parameters that an expression names to a rule, and refuses misspelt names and values.
func (m *Model) gather(node *expression.Node, r *rule, bound []string) error {
	switch {
	case node.Kind == expression.Let:
		bound = append(slices.Clip(bound), node.Text)
	case node.Kind == expression.Name && !slices.Contains(bound, node.Text):
		p := m.find(node)
		if p < 0 {
			return node.Errorf("there is no parameter %q (a value needs quotes); %s", node.Text, setting.Suggest(node.Text, m.names()))
		}
		if !slices.Contains(r.parameters, p) {
			r.parameters = append(r.parameters, p)
		}
	case node.Kind == expression.Binary && slices.Contains([]string{"==", "!=", "in"}, node.Text):
		for side, operand := range node.Children {
			if err := m.checkValues(m.find(operand), node.Children[1-side]); err != nil {
				return err
			}
		}
	}
	for _, child := range node.Children {
		if err := m.gather(child, r, bound); err != nil {
			return err
		}
	}
	return nil
}

// checkValues refuses a text, alone or in a list, that a parameter is compared with but can never equal.
func (m *Model) checkValues(p int, other *expression.Node) error {
	literals := []*expression.Node{other}
	if other.Kind == expression.List {
		literals = other.Children
	}
	for _, literal := range literals {
		if p < 0 || literal.Kind != expression.String {
			continue
		}
		switch own := m.parameters[p]; {
		case !slices.Contains(own.texts, literal.Text):
			return literal.Errorf("%s has no value %q; %s", own.name, literal.Text, setting.Suggest(literal.Text, own.texts))
		case !slices.Contains(own.values, any(literal.Text)):
			return literal.Errorf("the values of %s are not text; write %s without quotes", own.name, literal.Text)
		}
	}
	return nil
}

// find returns the parameter that a node names, or -1.
func (m *Model) find(node *expression.Node) int {
	return slices.IndexFunc(m.parameters, func(p parameter) bool { return node.Kind == expression.Name && p.name == node.Text })
}

func (m *Model) names() (names []string) {
	for _, p := range m.parameters {
		names = append(names, p.name)
	}
	return names
}
