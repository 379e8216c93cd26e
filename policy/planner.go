package policy

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/nn"
)

// Planner looks ahead in a [World] for the likeliest way to a failure.
type Planner struct {
	*World
	// Aim is what [Planner.Act] plans for.
	Aim Aim

	search interface {
		plan(aim *Aim, state *env.State, memo *Memo, random *rand.Rand, action *env.Action) Prospect
	}
	pass            *nn.Pass
	shared, own     nn.Matrix
	inputs, outputs []float32
	memo            Memo
	// moveOutputs is how many moves the pass has outputs for.
	moveOutputs int
}

// Aim is what a plan is for.
type Aim struct {
	// Worth has an entry for each kind of failure.
	Worth []float32 `json:"worth"`
	// Price is paid for each unit of an action's cost.
	Price float32 `json:"price"`

	// The rest serves training, and is not part of a frozen policy. Toll is paid for each step.
	Toll float32 `json:"-"`
	// Novelty, if set, gives the share of its worth that a failure from this observation keeps.
	Novelty func(kind int, observation []float32) float32 `json:"-"`
	// Tries, if set, makes an action less promising where it has been taken before.
	Tries *Tries `json:"-"`
	// MayAbandon lets a plan stop at any time, for the toll of one step.
	MayAbandon bool `json:"-"`
}

// Seek sets the worth of each kind of failure, and the price.
func (a *Aim) Seek(worths []float64, price float64) {
	a.Worth, a.Price = a.Worth[:0], float32(price)
	for _, worth := range worths {
		a.Worth = append(a.Worth, float32(worth))
	}
}

// Memo carries a plan from one step of an episode to the next.
type Memo struct {
	Trace []float32
	// Gains has what each of the next steps should earn. Once it runs out it is time to plan again.
	Gains []float32
}

// Prospect is what a plan expects.
type Prospect struct {
	// Gain is the worth of the next step's failures.
	Gain float32
	// Hopeless means that abandoning the episode is better than any action.
	Hopeless bool
}

// plannerRows is the most actions, or imagined episodes, that are scored at once.
const plannerRows = 128

// NewPlanner returns a planner that seeks nothing until it is given an Aim.
func NewPlanner(world *World) *Planner {
	backend, shape := world.Network.Backend(), world.Network.Shape()
	p := &Planner{
		World: world, moveOutputs: MaxMoves, pass: world.Network.NewPass(plannerRows),
		shared: nn.NewMatrix(backend, plannerRows, world.PointSize()), own: nn.NewMatrix(backend, plannerRows, world.Actions.Width),
		inputs: make([]float32, plannerRows*world.PointSize()), outputs: make([]float32, plannerRows*shape.Outputs),
	}
	if world.Stepwise() {
		p.search = newGraph(p)
	} else {
		p.search = newRollouts(p)
	}
	return p
}

// Spec implements [Policy].
func (p *Planner) Spec() *env.Spec { return p.spec }

// Plan writes the first action of the best plan that it finds. Memo belongs to the
// episode, and starts empty.
func (p *Planner) Plan(aim *Aim, state *env.State, memo *Memo, random *rand.Rand, action *env.Action) Prospect {
	return p.search.plan(aim, state, memo, random, action)
}

// Act implements [Policy]. It plans from nothing; [Planner.Plan] does better with less.
func (p *Planner) Act(state *env.State, random *rand.Rand, action *env.Action) {
	if random == nil {
		random = env.NewRandom(0, "").Rand
	}
	p.memo.Clear()
	p.Plan(&p.Aim, state, &p.memo, random, action)
}

// Clear forgets the plan.
func (m *Memo) Clear() { m.Trace, m.Gains = m.Trace[:0], m.Gains[:0] }

// stepsLeft is how far there is to look, up to most.
func (p *Planner) stepsLeft(state *env.State, most int) int {
	if p.spec.Horizon == 0 {
		return most
	}
	return min(max(p.spec.Horizon-state.Elapsed, 1), most)
}

// setActions sets the features of the actions that foresee is asked about.
func (p *Planner) setActions(features []float32) nn.Matrix {
	own := p.own.Slice(0, len(features)/p.own.Cols)
	p.Network.Backend().Upload(own, features)
	return own
}

// foresee returns the outputs for each action, from one point or from a point each.
func (p *Planner) foresee(points []float32, actions nn.Matrix) []float32 {
	backend, size := p.Network.Backend(), p.shared.Cols
	for first := 0; first < len(points); first += size {
		p.Normalizer.Apply(p.inputs[first:], points[first:])
	}
	shared := p.shared.Slice(0, len(points)/size)
	backend.Upload(shared, p.inputs[:len(points)])
	result := p.pass.ForwardShared(shared, actions)
	backend.Download(p.outputs[:result.Size()], result)
	return p.outputs[:result.Size()]
}

// optimism flattens the odds of failure. A network that has seen few failures is far too sure
// that there are no others.
const optimism = 0.6

// hazard is the chance of one kind of failure, given the network's logit for it and the odds
// that the margin reaches the brink. The first knows where failures were found, and the
// second learns from every step, so their mean beats either.
func (p *Planner) hazard(kind int, outputs []float32, brinkLogit float32) float32 {
	logit := max(outputs[OutputFailures+kind], p.Floor)
	if p.Margin >= 0 && !p.Unannounced[kind] {
		logit = (logit + brinkLogit) / 2
	}
	return Sigmoid(optimism * logit)
}

// A plan ends at its first failure, and here it must not be optimistic: beyond the brink lie
// states that were never seen, where every failure would look new.

// over is the chance of passing the brink, given its logit.
func (p *Planner) over(brinkLogit float32) float32 {
	if p.Margin < 0 {
		return 0
	}
	return Sigmoid(brinkLogit)
}

// going is the chance that nothing else ends the plan.
func (p *Planner) going(outputs []float32) float32 {
	going := Sigmoid(-outputs[OutputEnd])
	for kind, unannounced := range p.Unannounced {
		if unannounced || p.Margin < 0 {
			going *= Sigmoid(-outputs[OutputFailures+kind])
		}
	}
	return going
}

// worth is that of a failure from an observation.
func (a *Aim) worth(kind int, observation []float32) float32 {
	if a.Novelty == nil || a.Worth[kind] == 0 {
		return a.Worth[kind]
	}
	return a.Worth[kind] * a.Novelty(kind, observation)
}

// fee is what an action takes from a plan besides the toll.
func (p *Planner) fee(aim *Aim, action env.Action) float32 {
	if aim.Price == 0 {
		return 0
	}
	return aim.Price * float32(p.spec.Actions.Cost(action))
}

func logit(probability float32) float32 {
	const least = 1e-20
	return float32(math.Log(float64((probability + least) / (max(1-probability, 0) + 1e-4))))
}

func (p *Planner) contents() contents {
	c := networkContents(kindPlanner, p.Network, p.Normalizer)
	c.Dynamics, c.Aim = &p.Dynamics, &p.Aim
	return c
}

func (c *contents) planner(spec *env.Spec, backend nn.Backend) (Policy, error) {
	d, size, kinds := c.Dynamics, len(spec.Observation)+1, len(spec.Failures)
	if d == nil || c.Aim == nil || len(c.Aim.Worth) != kinds || len(d.Unannounced) != kinds || d.Margin >= len(spec.Measurements) ||
		len(d.Units) != size || len(d.Low) != size || len(d.High) != size || len(d.Moves) > MaxMoves {
		return nil, errMismatch
	}
	for _, move := range d.Moves {
		if len(move) != size-1 {
			return nil, errMismatch
		}
	}
	sized := World{Dynamics: *d, Actions: EncodeActions(&spec.Actions), spec: spec}
	parameters, err := c.parameters(sized.shape(), size)
	if err != nil {
		return nil, err
	}
	planner := NewPlanner(NewWorld(backend, spec, *d))
	planner.Aim, planner.Normalizer.Shift, planner.Normalizer.Scale = *c.Aim, c.normalization.Shift, c.normalization.Scale
	if err := planner.Network.SetParameters(parameters); err != nil || !planner.Stepwise() {
		return planner, err
	}
	return planner, planner.dropUnusedMoves(parameters)
}

// dropUnusedMoves has a planner whose world learns no more compute only the outputs that it reads.
// Their values stay the same, and on a robot the time saved is latency.
func (p *Planner) dropUnusedMoves(parameters []float32) error {
	shape, first, moves := p.Network.Shape(), p.OutputChanges(), len(p.Moves)
	layers := shape.Layers()
	lastLayer := len(parameters) - (layers[len(layers)-1].Inputs+1)*shape.Outputs
	kept := slices.Clone(parameters[:lastLayer])
	for row := range slices.Chunk(parameters[lastLayer:], shape.Outputs) {
		kept = append(append(kept, row[:first+moves]...), row[first+MaxMoves:][:moves]...)
	}
	shape.Outputs = first + 2*moves
	network := nn.NewNetwork(p.Network.Backend(), shape)
	p.pass, p.moveOutputs = network.NewPass(plannerRows), moves
	return network.SetParameters(kept)
}
