package config

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/gauntlet/gauntlet/internal/textfile"

	"github.com/gauntlet/gauntlet/internal/setting"
)

const (
	maxBytes    = 1 << 20
	maxDepth    = 32
	maxKeyBytes = 256
	// These two count what aliases expand to.
	maxValues    = 100_000
	maxTextBytes = 4 << 20
)

// parse returns the one document in data, which is the value of key.
func parse(from origin, key string, data []byte) (*node, error) {
	if len(data) > maxBytes {
		return nil, from.errorf(key, "is larger than the limit of %d MiB", maxBytes>>20)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, from.errorf(key, "%s", notText)
	}
	// The library refuses this header, though the two versions' syntax is the same.
	if rest, ok := bytes.CutPrefix(text, []byte("%YAML 1.2")); ok {
		text = append([]byte("%YAML 1.1"), rest...)
	}
	loader, err := yaml.NewLoader(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	var first *yaml.Node
	for {
		var document yaml.Node
		switch err := loader.Load(&document); {
		case errors.Is(err, io.EOF) && first == nil:
			return &node{origin: from, shape: null}, nil
		case errors.Is(err, io.EOF):
			return (&builder{from: from, text: string(text)}).build(key, first, 0)
		case err != nil:
			return nil, syntaxError(from, key, string(text), err)
		case len(document.Content) == 0 || isBlank(document.Content[0]):
		case first != nil:
			return nil, from.at(document.Line).errorf(key, `a second document starts here, and a config has one; remove the "---"`)
		default:
			first = document.Content[0]
		}
	}
}

func isPlain(y *yaml.Node) bool { return y.Kind == yaml.ScalarNode && y.Style == 0 }
func isBlank(y *yaml.Node) bool { return isPlain(y) && y.Value == "" }

// builder turns the library's nodes into ours, within the limits.
type builder struct {
	from              origin
	values, textBytes int
	text              string
	lines             [][]rune
}

// lostNegation reports whether a value follows a lone "!", which the library drops as an empty tag.
func (b *builder) lostNegation(y *yaml.Node) bool {
	if b.lines == nil {
		for line := range strings.Lines(b.text) {
			b.lines = append(b.lines, []rune(line))
		}
	}
	if y.Kind != yaml.ScalarNode || y.Style&yaml.TaggedStyle != 0 || y.Line < 1 || y.Line > len(b.lines) {
		return false
	}
	line := b.lines[y.Line-1]
	return 1 <= y.Column && y.Column <= len(line) && line[y.Column-1] == '!'
}

func (b *builder) build(key string, y *yaml.Node, depth int) (*node, error) {
	n := &node{origin: b.from.at(y.Line)}
	if y.Kind == yaml.AliasNode {
		y = y.Alias
	}
	b.values++
	b.textBytes += len(y.Value)
	switch {
	case depth > maxDepth:
		return nil, n.errorf("", "nesting is deeper than the limit of %d, or an alias holds itself", maxDepth)
	case b.values > maxValues || b.textBytes > maxTextBytes:
		return nil, n.errorf("", "holds more than the limit of %d keys and values or %d MiB, counting what aliases repeat", maxValues, maxTextBytes>>20)
	}
	if b.lostNegation(y) {
		return nil, n.errorf(key, `a value that starts with "!" needs quotes`)
	}
	if problem := typingSlip(y); problem != "" {
		return nil, n.errorf(key, "%s", problem)
	}
	switch y.Kind {
	case yaml.MappingNode:
		n.shape = section
		return n, b.addKeys(key, n, y.Content, depth+1)
	case yaml.SequenceNode:
		n.shape = list
		for i, item := range y.Content {
			name := strconv.Itoa(i)
			child, err := b.build(setting.Join(key, name), item, depth+1)
			if err != nil {
				return nil, err
			}
			child.name = name
			n.children = append(n.children, child)
		}
	default:
		n.shape, n.text = scalar, y.Value
		if y.ShortTag() == "!!null" {
			n.shape = null
		}
	}
	return n, nil
}

func (b *builder) addKeys(key string, n *node, pairs []*yaml.Node, depth int) error {
	written := map[string]*node{}
	var merged []*node
	for i := 0; i < len(pairs); i += 2 {
		name, err := b.build(key, pairs[i], depth)
		if err != nil {
			return err
		}
		if name.shape == list || name.shape == section || len(name.text) > maxKeyBytes {
			return name.errorf(key, "a key must be a name of at most %d bytes; put a value such as {{x}} in quotes", maxKeyBytes)
		}
		childKey := setting.Join(key, name.text)
		if first := written[name.text]; first != nil && first.line != name.line {
			return name.errorf(childKey, "is given twice, first on line %d", first.line)
		} else if first != nil {
			return name.errorf(childKey, "is given twice")
		}
		child, err := b.build(childKey, pairs[i+1], depth)
		if err != nil {
			return err
		}
		child.name, child.origin = name.text, name.origin
		written[child.name] = child
		switch {
		case !isPlain(pairs[i]) || child.name != "<<":
			n.children = append(n.children, child)
		case child.shape == list:
			merged = child.children
		default:
			merged = []*node{child}
		}
	}
	for _, source := range merged {
		if source.shape != section {
			return source.mismatch(setting.Join(key, "<<"), "the alias of a section")
		}
		for _, child := range source.children {
			if written[child.name] == nil {
				written[child.name] = child
				n.children = append(n.children, child)
			}
		}
	}
	return nil
}

// syntaxError restates the library's complaint as what the writer should change.
func syntaxError(from origin, key, text string, err error) error {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return from.errorf(key, "is not valid YAML: %v", err)
	}
	if fault.Mark.Line == 0 {
		// Only a bad character is reported by its offset.
		line := 1 + strings.Count(text[:min(fault.Mark.Index, len(text))], "\n")
		return from.at(line).errorf(key, "%s", notText)
	}
	line, problem := fault.Mark.Line, "is not valid YAML: "+fault.Message
	for _, known := range syntaxHints {
		if strings.Contains(fault.ContextMsg+": "+fault.Message, known.complaint) {
			problem = known.problem
			if known.blamesOpening {
				line = fault.ContextMark.Line
			}
			break
		}
	}
	// An odd character often trips the parser only on the line after it.
	lines := strings.Split(text, "\n")
	for _, suspect := range []int{line, line - 1} {
		if suspect < 1 || suspect > len(lines) {
			continue
		}
		if slip := lineSlip(lines[suspect-1]); slip != "" {
			return from.at(suspect).errorf(key, "%s", slip)
		}
	}
	return from.at(line).errorf(key, "%s", problem)
}
