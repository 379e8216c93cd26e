package env

// Limits on what a system may declare and report.
const (
	MaxFields  = 100_000
	MaxActions = 100_000
	MaxHorizon = 10_000_000
	// MaxValue keeps values and their differences within float32, which networks use.
	MaxValue = 1e30
)

// Spec describes a game. Its JSON form is the process protocol's reply to hello.
type Spec struct {
	Name string `json:"name"`
	// Version changes whenever the same seed and actions may lead elsewhere.
	Version      string  `json:"version,omitempty"`
	Observation  []Field `json:"observation"`
	Measurements []Field `json:"measurements,omitempty"`
	// Margin names the measurement that says how far the system is from failing:
	// at most zero once it has. It guides search; only the oracle decides.
	Margin   string        `json:"margin,omitempty"`
	Actions  Actions       `json:"actions"`
	Failures []FailureKind `json:"failures"`
	// Horizon is the most steps that an episode takes, or zero if unknown.
	Horizon int `json:"horizon,omitempty"`

	Start         []StartField `json:"start,omitempty"`
	SystemActions []string     `json:"system_actions,omitempty"`
	Labels        []string     `json:"labels,omitempty"`
	Signals       []string     `json:"signals,omitempty"`
	// Faults and Needs are the fault model, which systematic generators search.
	Faults []Fault `json:"faults,omitempty"`
	Needs  []Need  `json:"needs,omitempty"`
	// Rewarded games, such as a controller's own task, set State.Reward. In the
	// others a step is worth the risk of its failures.
	Rewarded  bool `json:"rewarded,omitempty"`
	Snapshots bool `json:"snapshots,omitempty"`
	// Seedless means that the actions alone decide an episode, so that a repeated prefix always leads to the same state.
	Seedless bool `json:"seedless,omitempty"`
	// Learns means that the system's learning can be turned on and off.
	Learns bool `json:"learns,omitempty"`
	// Mutants names the faults that can be switched on, to score tests by. One that is also a
	// label acts only in steps that have this label when it is off.
	Mutants []string `json:"mutants,omitempty"`
	// Adaptation names the label of the steps in which the system adapted. It decides how severe a kill is.
	Adaptation string `json:"adaptation,omitempty"`
	// Budgeted means that the last observation field is not the system's: see [WithBudget].
	Budgeted bool `json:"budgeted,omitempty"`
	// Derived counts the last measurements, which come from requirements and not from the system.
	Derived int `json:"derived,omitempty"`
	// Margins names the measurements of which Margin is the least, if requirements have made several.
	// It follows from the config, so it is neither sent nor stored.
	Margins []string `json:"-"`
}

// StartField is a starting condition that [Start] may set.
type StartField struct {
	Name string  `json:"name"`
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
	// Controllable fields are the tester's to choose. The others are facts of the
	// site, such as where its stairs are.
	Controllable bool `json:"controllable,omitempty"`
	// Whole fields take whole numbers only.
	Whole bool `json:"whole,omitempty"`
}

// FailureKind is a way to fail and how much it matters.
type FailureKind struct {
	Name string  `json:"name"`
	Risk float64 `json:"risk"`
}

// FailureNames lists the names of the kinds of failure.
func (s *Spec) FailureNames() []string {
	return names(s.Failures, func(f FailureKind) string { return f.Name })
}

// MarginIndex returns the margin's position among the measurements, or -1.
func (s *Spec) MarginIndex() int { return FieldIndex(s.Measurements, s.Margin) }

// Risk sums the risks of failures.
func (s *Spec) Risk(failures []Failure) float64 {
	total := 0.0
	for _, failure := range failures {
		total += s.Failures[failure.Kind].Risk
	}
	return total
}

// HighestRisk is that of the worst kind of failure.
func (s *Spec) HighestRisk() float64 {
	highest := 0.0
	for _, failure := range s.Failures {
		highest = max(highest, failure.Risk)
	}
	return highest
}

// Reward is what reaching state is worth to whoever chooses the actions.
func (s *Spec) Reward(state *State) float64 {
	if s.Rewarded {
		return state.Reward
	}
	return s.Risk(state.Failures)
}

// Aimless reports whether there is nothing to find or to gain, until requirements are added.
func (s *Spec) Aimless() bool { return len(s.Failures) == 0 && !s.Rewarded }
