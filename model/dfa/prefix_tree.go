package dfa

import (
	"fmt"
	"slices"
)

// node is a prefix of some trace. Its children are a linked list, since most have one.
type node struct {
	symbol, child, sibling int32
	verdict                Verdict
	// weight counts the traces that pass through it.
	weight int32
}

// prefixTree has the empty word at 0.
type prefixTree []node

func (t prefixTree) find(parent, symbol int32) int32 {
	child := t[parent].child
	for child != None && t[child].symbol != symbol {
		child = t[child].sibling
	}
	return child
}

// grow returns the tree and the node of each trace, leaving out those without a verdict. It
// marks only the proper prefixes of a stepwise sample.
func grow(sample *Sample) (tree prefixTree, ends []int32) {
	tree, ends = make(prefixTree, 1, sample.total+1), make([]int32, len(sample.Traces))
	tree[0] = node{child: None, sibling: None}
	for i, trace := range sample.Traces {
		if trace.Verdict == Unknown {
			continue
		}
		for _, symbol := range trace.Word {
			parent := &tree[ends[i]]
			if sample.Stepwise {
				parent.verdict = Accept
			}
			child := tree.find(ends[i], symbol)
			if child == None {
				child = int32(len(tree))
				tree = append(tree, node{symbol: symbol, child: None, sibling: parent.child})
				parent.child = child
			}
			ends[i] = child
			tree[child].weight++
		}
	}
	return tree, ends
}

// newPrefixTree marks each node with its verdict, unless two traces contradict each other.
func newPrefixTree(sample *Sample) (prefixTree, error) {
	tree, ends := grow(sample)
	for i, trace := range sample.Traces {
		switch end := &tree[ends[i]]; {
		case trace.Verdict == Unknown:
		case end.verdict == Unknown || end.verdict == trace.Verdict:
			end.verdict = trace.Verdict
		default:
			return nil, contradiction(sample, trace)
		}
	}
	return tree, nil
}

func contradiction(sample *Sample, trace Trace) error {
	for _, other := range sample.Traces {
		switch {
		case other.Verdict == Unknown || len(other.Word) < len(trace.Word) || !slices.Equal(other.Word[:len(trace.Word)], trace.Word):
		case len(other.Word) == len(trace.Word) && other.Verdict != trace.Verdict:
			return fmt.Errorf("%s:%d: line %d %ss the same trace that line %d %ss", sample.Source, trace.Place, trace.Place, trace.Verdict, other.Place, other.Verdict)
		case len(other.Word) > len(trace.Word) && sample.Stepwise:
			return fmt.Errorf("%s:%d: line %d rejects a trace that line %d continues, though verdicts are stepwise", sample.Source, trace.Place, trace.Place, other.Place)
		}
	}
	return fmt.Errorf("%s:%d: another line contradicts this trace", sample.Source, trace.Place)
}
