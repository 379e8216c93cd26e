package expression

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// functions are the language's own that an expression may call.
var functions = strings.Fields("abs all any ceil count filter float floor int len map max mean min none one round sum")

// Kind says what a Node is.
type Kind int

// The kinds of nodes.
const (
	Number      Kind = iota // Value
	Boolean                 // Value is 0 or 1
	String                  // Text
	Nil                     // nil
	Name                    // Text, with dots for a path such as sut.mode
	Unary                   // Text is "!", "-" or "+"; one child
	Binary                  // Text is the operator, with "&&" for and, "||" for or; two children
	Conditional             // children: condition, then, else
	Call                    // Text is the function, which the caller must know; the children are its arguments
	List                    // the children are its items
	Member                  // children: a value, and its key or index
	Loop                    // the body of all, any and their like; one child
	Item                    // #, the item that a Loop has reached
	Let                     // Text is the name; children: its value, and the expression that uses it
)

// Node is a part of an expression, for callers that evaluate it in their own way.
type Node struct {
	Kind     Kind
	Text     string
	Value    float64
	Children []*Node
	Column   int
}

// Errorf returns an Error at the node.
func (n *Node) Errorf(format string, args ...any) error {
	return &Error{n.Column, fmt.Sprintf(format, args...)}
}

// Parse reads source into a tree, without checking names or types.
func Parse(source string) (*Node, error) {
	if len(source) > MaxBytes {
		return nil, &Error{1, fmt.Sprintf("an expression may have at most %d bytes", MaxBytes)}
	}
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, located(err)
	}
	root, err := convert(tree.Node, nesting{})
	if err == nil && root.work(nil) > MaxWork {
		return nil, &Error{1, fmt.Sprintf("with its lets and loops spelt out, the expression passes the limit of %d terms", MaxWork)}
	}
	return root, err
}

// work bounds both the time that a node takes and the size of its value, given those of the names that let has bound.
func (n *Node) work(bound map[string]float64) float64 {
	switch n.Kind {
	case Name:
		root, _, _ := strings.Cut(n.Text, ".")
		return max(1, bound[root])
	case String:
		return float64(1 + len(n.Text))
	case Let:
		inner := map[string]float64{}
		maps.Copy(inner, bound)
		inner[n.Text] = n.Children[0].work(bound)
		return inner[n.Text] + n.Children[1].work(inner)
	default:
	}
	total := 0.0
	for _, child := range n.Children {
		if child.Kind == Loop {
			total *= child.work(bound)
		} else {
			total += child.work(bound)
		}
	}
	return max(1, total)
}

type nesting struct {
	depth, loops int
	afterIn      bool
}

func convert(from ast.Node, at nesting) (*Node, error) {
	node, children, err := describe(from)
	if err != nil {
		return nil, err
	}
	if at.depth++; node.Kind == Loop {
		at.loops++
	}
	switch {
	case at.depth > MaxDepth:
		return nil, node.Errorf("an expression may be nested at most %d deep", MaxDepth)
	case at.loops > MaxLoops:
		return nil, node.Errorf("loops may be nested at most %d deep", MaxLoops)
	case node.Kind == Binary && node.Text == ".." && !at.afterIn:
		return nil, node.Errorf("a range may only follow in")
	}
	for i, child := range children {
		at.afterIn = node.Kind == Binary && node.Text == "in" && i == 1
		converted, err := convert(child, at)
		if err != nil {
			return nil, err
		}
		node.Children = append(node.Children, converted)
	}
	if node.Kind == Member && node.Children[0].Kind == Name && node.Children[1].Kind == String {
		node.Children[0].Text += "." + node.Children[1].Text
		return node.Children[0], nil
	}
	return node, nil
}

var symbols = strings.NewReplacer("and", "&&", "or", "||", "not", "!")

// describe returns a node without its children, and those as the parser gave them.
func describe(from ast.Node) (*Node, []ast.Node, error) {
	node := &Node{Column: from.Location().From + 1}
	var children []ast.Node
	switch from := from.(type) {
	case *ast.IntegerNode:
		node.Value = float64(from.Value)
	case *ast.FloatNode:
		node.Value = from.Value
	case *ast.BoolNode:
		node.Kind = Boolean
		if from.Value {
			node.Value = 1
		}
	case *ast.StringNode:
		node.Kind, node.Text = String, from.Value
	case *ast.NilNode:
		node.Kind = Nil
	case *ast.IdentifierNode:
		node.Kind, node.Text = Name, from.Value
	case *ast.UnaryNode:
		node.Kind, node.Text, children = Unary, symbols.Replace(from.Operator), []ast.Node{from.Node}
	case *ast.BinaryNode:
		node.Kind, node.Text, children = Binary, symbols.Replace(from.Operator), []ast.Node{from.Left, from.Right}
	case *ast.ConditionalNode:
		node.Kind, children = Conditional, []ast.Node{from.Cond, from.Exp1, from.Exp2}
	case *ast.BuiltinNode:
		if !slices.Contains(functions, from.Name) {
			return nil, nil, node.Errorf("the function %s is not available", from.Name)
		}
		node.Kind, node.Text, children = Call, from.Name, from.Arguments
	case *ast.CallNode:
		callee, ok := from.Callee.(*ast.IdentifierNode)
		if !ok {
			return nil, nil, node.Errorf("methods cannot be called")
		}
		node.Kind, node.Text, children = Call, callee.Value, from.Arguments
	case *ast.ArrayNode:
		node.Kind, children = List, from.Nodes
	case *ast.ChainNode:
		return describe(from.Node)
	case *ast.MemberNode:
		node.Kind, children = Member, []ast.Node{from.Node, from.Property}
	case *ast.PredicateNode:
		node.Kind, children = Loop, []ast.Node{from.Node}
	case *ast.PointerNode:
		node.Kind = Item
	case *ast.VariableDeclaratorNode:
		node.Kind, node.Text, children = Let, from.Name, []ast.Node{from.Value, from.Expr}
	default:
		return nil, nil, node.Errorf("maps, slices, bytes and sequences are not available")
	}
	return node, children, nil
}
