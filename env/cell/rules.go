package cell

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/corridor"
	"github.com/gauntlet/gauntlet/internal/numeric"
)

// version rises whenever the rules change.
const version = "1"

// The plant's labels, after the oracle's. Those of the mutants follow.
const (
	labelFinished = corridor.OwnLabels + iota
	labelScrapped
	labelWidened
	mutantLabels
)

// rules is what all lanes of a game share.
type rules struct {
	*plant
	settings Settings
	bugs     bugs
	mutants  mutations
	// mutantNumbers finds a mutant's place among mutantNames.
	mutantNumbers map[string]int
	// underWay limits the workpieces.
	underWay int
	// moves are the actions: to wait, then one to cause each fault, then the rest.
	moves []move
}

// configurable is the config of either plant.
type configurable interface {
	rules() (*rules, error)
}

func open(config configurable, lanes int) (env.Game, error) {
	r, err := config.rules()
	if err != nil {
		return nil, err
	}
	return env.WithHorizon(env.Copies(r.spec(), lanes, func() env.Lane { return newLane(r) }), r.settings.Horizon), nil
}

type moveKind uint8

const (
	wait moveKind = iota
	cause
	repair
	order
)

// move is an action on the fault or the task at index.
type move struct {
	kind  moveKind
	index int
}

func newRules(p *plant, settings Settings, bugNames []string) (*rules, error) {
	defects, bugsErr := p.parseBugs(bugNames)
	mutants, mutantsErr := p.parseMutants(settings.Mutants)
	if err := cmp.Or(bugsErr, mutantsErr); err != nil {
		return nil, err
	}
	r := &rules{plant: p, settings: settings, bugs: defects, mutants: mutants, mutantNumbers: env.Positions(p.mutantNames())}
	r.listMoves()
	if !settings.idle {
		r.underWay = settings.Workpieces
	}
	return r, nil
}

func (r *rules) listMoves() {
	r.moves = []move{{kind: wait}}
	for f := range r.faults {
		r.moves = append(r.moves, move{cause, f})
	}
	for f, fault := range r.faults {
		if r.isRepairable(fault) {
			r.moves = append(r.moves, move{repair, f})
		}
	}
	for t := 1; t < len(r.tasks); t++ {
		r.moves = append(r.moves, move{order, t})
	}
}

func (r *rules) isRepairable(f fault) bool {
	return r.settings.Repair == "all" || r.settings.Repair == "transient" && r.isTransient(f)
}

// rate is how often a legal move happens in the field, beside waiting.
func (r *rules) rate(m move) float64 {
	switch m.kind {
	case wait:
		return 1
	case cause:
		return 1 / r.settings.MTTF
	}
	return 1 / r.settings.MTTR
}

func (r *rules) spec() *env.Spec {
	return &env.Spec{
		Name: r.name, Version: version, Snapshots: true,
		Observation: r.observationFields(), Measurements: r.measurementFields(), Margin: "margin",
		Actions: r.actions(), Failures: corridor.Failures(),
		Labels:  corridor.Labels(append([]string{"finished", "scrapped", "widened"}, r.mutantNames()...)...),
		Mutants: r.mutantNames(), Adaptation: corridor.Labels()[corridor.LabelReconfigured],
		Faults: r.faultModel(r.isRepairable), Needs: r.needs(),
	}
}

func (r *rules) actions() (actions env.Actions) {
	total := 0.0
	for _, m := range r.moves {
		total += r.rate(m)
	}
	for _, m := range r.moves {
		actions.Names = append(actions.Names, r.describe(m))
		actions.Features = append(actions.Features, r.features(m))
		actions.Probabilities = append(actions.Probabilities, r.rate(m)/total)
	}
	return actions
}

func (r *rules) describe(m move) string {
	switch m.kind {
	case wait:
		return "wait"
	case order:
		return fmt.Sprint("order ", r.tasks[m.index].name)
	}
	name, cure := r.verbs(r.faults[m.index])
	if m.kind == repair {
		return cure
	}
	return name
}

// features flags whether a move repairs, the kind of its fault, the agents that it
// touches, the capability of its tool, and the task that it orders.
func (r *rules) features(m move) []float64 {
	var capabilities []string
	for _, tool := range r.tools {
		if tool.breaks && !slices.Contains(capabilities, tool.capability) {
			capabilities = append(capabilities, tool.capability)
		}
	}
	repairs, kind, agents := []float64{0}, make([]float64, faultKinds), make([]float64, len(r.agents))
	capability, ordered := make([]float64, len(capabilities)), make([]float64, len(r.tasks)-1)
	switch m.kind {
	case order:
		ordered[m.index-1] = 1
	case cause, repair:
		f := r.faults[m.index]
		repairs[0], kind[f.kind], agents[f.owner] = numeric.Truth(m.kind == repair), 1, 1
		if f.kind == brokenTool {
			capability[slices.Index(capabilities, r.tools[f.index].capability)] = 1
		}
		if f.kind == blockedRoute {
			agents[r.routes[f.index].from], agents[r.routes[f.index].to] = 1, 1
		}
	}
	return slices.Concat(repairs, kind, agents, capability, ordered)
}
