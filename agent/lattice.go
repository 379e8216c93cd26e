package agent

import (
	"slices"

	"github.com/gauntlet/gauntlet/internal/bitset"
)

// A lattice that is full remembers no more sets, which only costs it further tests.
const (
	// MaxCriticalSets is how many critical sets a boundary search remembers.
	MaxCriticalSets  = 100_000
	maxToleratedSets = 10_000
)

// lattice walks through sets of faults by size and then in ascending order. It leaves out the
// supersets of critical sets and the subsets of tolerated ones, and stores no others.
type lattice struct {
	faults, largest int

	Critical, Tolerated []bitset.Set
	// Size is that of the sets being listed, and Fertile means that one of them was solvable.
	Size    int
	Fertile bool
	// Prefix is what the next sets begin with. Nodes has an entry for each of its lengths.
	Prefix []int
	Nodes  []latticeNode
}

type latticeNode struct {
	// Untried faults may still follow Members. Covered ones lead to subsets of tolerated sets.
	Members, Untried, Covered bitset.Set
	// These list the known sets that can still matter below the node.
	Critical, Tolerated []int32
}

// next writes the next set into path, or returns false if there is none.
func (l *lattice) next(path []int) ([]int, bool) {
	// Testing a set that could be skipped, now and then, lets the budget bound the time.
	const mostSkipped = 1 << 14
	for skipped := 0; ; {
		depth := len(l.Prefix)
		node := l.node(depth)
		switch fault := node.Untried.Take(); {
		case fault < 0 && depth > 0:
			l.Prefix = l.Prefix[:depth-1]
		case fault < 0 && (!l.Fertile || l.Size == l.largest):
			return path, false
		case fault < 0:
			l.Size, l.Fertile = l.Size+1, false
			l.openRoot()
		case depth+1 < l.Size:
			l.descend(fault)
		case node.Covered.Has(fault) && skipped < mostSkipped:
			l.Fertile, skipped = true, skipped+1
		default:
			return append(append(path[:0], l.Prefix...), fault), true
		}
	}
}

func (l *lattice) node(depth int) *latticeNode {
	if depth == len(l.Nodes) {
		l.Nodes = append(l.Nodes, latticeNode{Members: bitset.New(l.faults), Untried: bitset.New(l.faults), Covered: bitset.New(l.faults)})
	}
	return &l.Nodes[depth]
}

func (l *lattice) openRoot() {
	root := l.node(0)
	for fault := range l.faults {
		root.Untried.Add(fault)
	}
	for i := len(root.Critical); i < len(l.Critical); i++ {
		root.Critical = append(root.Critical, int32(i))
	}
	for _, set := range l.Critical {
		if fault, count := set.Beyond(root.Members); count == 1 {
			root.Untried.Remove(fault)
		}
	}
	l.closeIfKnown(root)
}

func (l *lattice) descend(fault int) {
	l.Prefix = append(l.Prefix, fault)
	node := l.node(len(l.Prefix))
	parent := &l.Nodes[len(l.Prefix)-1]
	copy(node.Members, parent.Members)
	copy(node.Untried, parent.Untried)
	clear(node.Covered)
	node.Members.Add(fault)
	node.Critical, node.Tolerated = node.Critical[:0], node.Tolerated[:0]
	for _, i := range parent.Critical {
		if missing, count := l.Critical[i].Beyond(node.Members); count == 1 {
			node.Untried.Remove(missing)
		} else if missing > fault {
			node.Critical = append(node.Critical, i)
		}
	}
	if len(l.Prefix)+node.Untried.Count() < l.Size {
		clear(node.Untried)
		return
	}
	for _, i := range parent.Tolerated {
		if l.Tolerated[i].Has(fault) {
			node.Tolerated = append(node.Tolerated, i)
			node.Covered.Join(l.Tolerated[i])
		}
	}
	l.closeIfKnown(node)
}

// closeIfKnown gives up a node if one tolerated set holds all sets below it.
func (l *lattice) closeIfKnown(node *latticeNode) {
	if node.Untried.Within(node.Covered) && slices.ContainsFunc(node.Tolerated, func(i int32) bool { return node.Untried.Within(l.Tolerated[i]) }) {
		clear(node.Untried)
	}
}

// skip leaves out the remaining sets that begin with the first length faults of the last one.
func (l *lattice) skip(length int) { l.Prefix = l.Prefix[:min(len(l.Prefix), max(length-1, 0))] }

func (l *lattice) addCritical(path []int) {
	if len(l.Critical) < MaxCriticalSets {
		l.Critical = append(l.Critical, bitset.New(l.faults).AddAll(path))
	}
}

func (l *lattice) addTolerated(path []int) {
	if len(l.Tolerated) == maxToleratedSets {
		return
	}
	set := bitset.New(l.faults).AddAll(path)
	for depth := 0; depth <= len(l.Prefix) && l.node(depth).Members.Within(set); depth++ {
		node := l.node(depth)
		node.Tolerated = append(node.Tolerated, int32(len(l.Tolerated)))
		node.Covered.Join(set)
	}
	l.Tolerated = append(l.Tolerated, set)
}
