package dataset

import (
	"math"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/train"
)

// verdict is the pair of columns that names a failure.
type verdict struct{ failure, signature *texts }

func newVerdict(t *table) verdict { return verdict{t.text("failure"), t.text("signature")} }

// add names the riskiest of findings, or adds nulls. It returns the bytes of text.
func (v verdict) add(spec *env.Spec, findings []train.Finding) int {
	var name, signature string
	highest := 0.0
	for _, finding := range findings {
		if kind := spec.Failures[finding.Kind]; kind.Risk > highest {
			name, signature, highest = kind.Name, finding.Signature, kind.Risk
		}
	}
	v.failure.addIf(name != "", name)
	v.signature.addIf(name != "", signature)
	return len(name) + len(signature)
}

type episodeTable struct {
	*table
	episode, seed, lane, firstStep, steps, inherited, failures *numbers[int64]
	reward, risk, minMargin                                    *numbers[float64]
	end, cause                                                 *texts
	start                                                      *vectors
	// values is the row of start that is being made.
	values    []float64
	stepsKept *flags
	verdict   verdict
}

func newEpisodeTable(t *table) *episodeTable {
	return &episodeTable{
		table: t, episode: t.whole("episode"), seed: t.whole("seed"), lane: t.whole("lane"),
		firstStep: t.whole("first_step"), steps: t.whole("steps"), inherited: t.whole("inherited_steps"),
		reward: t.real("reward"), minMargin: t.real("min_margin"),
		failures: t.whole("failures"), risk: t.real("risk"), verdict: newVerdict(t),
		end: t.text("end"), cause: t.text("cause"), stepsKept: t.flag("steps_kept"), start: t.vector("start"),
	}
}

func (t *episodeTable) add(spec *env.Spec, e *train.Episode, stepsKept bool) error {
	var firstStep int64
	reward, risk, minMargin, margin := 0.0, 0.0, math.Inf(1), spec.MarginIndex()
	for i, step := range e.Own() {
		if reward += step.Reward; i == 0 {
			firstStep = step.Number
		}
		if margin >= 0 {
			minMargin = min(minMargin, e.Measurements[(e.Inherited+i+1)*len(spec.Measurements)+margin])
		}
	}
	for _, finding := range e.Findings {
		risk += spec.Failures[finding.Kind].Risk
	}
	t.episode.add(e.Number)
	t.seed.add(e.Start.Seed)
	t.lane.add(int64(e.Lane))
	t.firstStep.addIf(firstStep > 0, firstStep)
	t.steps.add(int64(len(e.Own())))
	t.inherited.add(int64(e.Inherited))
	t.reward.add(reward)
	t.minMargin.addIf(!math.IsInf(minMargin, 0), minMargin)
	t.failures.add(int64(len(e.Findings)))
	t.risk.add(risk)
	t.end.add(e.End.String())
	t.cause.addIf(e.End == env.Lost, e.Cause)
	t.stepsKept.add(stepsKept)
	t.values = appendStart(t.values[:0], spec, e.Start)
	t.start.add(t.values)
	return t.endRow(t.verdict.add(spec, e.Findings) + len(e.Cause) + 8*len(t.values))
}

// appendStart adds nothing if the seed decided all fields, and else NaN for those that it did.
func appendStart(row []float64, spec *env.Spec, start env.Start) []float64 {
	if len(start.Values) == 0 {
		return row
	}
	for _, field := range spec.Start {
		value, set := start.Values[field.Name]
		if !set {
			value = math.NaN()
		}
		row = append(row, value)
	}
	return row
}

type stepTable struct {
	*table
	step, episode, episodeStep, action, systemAction         *numbers[int64]
	observation, actionVector, nextObservation, measurements *vectors
	reward                                                   *numbers[float64]
	end                                                      *texts
	verdict                                                  verdict
}

func newStepTable(t *table) *stepTable {
	return &stepTable{
		table: t, step: t.whole("step"), episode: t.whole("episode"), episodeStep: t.whole("episode_step"),
		observation: t.vector("observation"), action: t.whole("action"), actionVector: t.vector("action_vector"),
		systemAction: t.whole("system_action"), nextObservation: t.vector("next_observation"), measurements: t.vector("measurements"),
		reward: t.real("reward"), verdict: newVerdict(t), end: t.text("end"),
	}
}

// add returns roughly how many bytes the episode's steps take.
func (t *stepTable) add(spec *env.Spec, e *train.Episode) (size int, err error) {
	findings, before := e.Findings, e.Moment(e.Inherited)
	for i := e.Inherited; i < len(e.Steps) && err == nil; i++ {
		step, action, after, end, here := &e.Steps[i], e.Action(i), e.Moment(i+1), env.Running, 0
		if i == len(e.Steps)-1 {
			end = e.End
		}
		for here < len(findings) && findings[here].Step == i {
			here++
		}
		t.step.add(step.Number)
		t.episode.add(e.Number)
		t.episodeStep.add(int64(i + 1))
		t.observation.add(before.Observation)
		t.action.addIf(spec.Actions.Finite(), int64(action.Index))
		t.actionVector.add(action.Vector)
		t.systemAction.addIf(step.SystemAction >= 0, int64(step.SystemAction))
		t.nextObservation.add(after.Observation)
		t.measurements.add(after.Measurements)
		t.reward.add(step.Reward)
		t.end.add(end.String())
		extra := t.verdict.add(spec, findings[:here]) + 8*(2*len(after.Observation)+len(after.Measurements)+len(action.Vector))
		findings, before, size = findings[here:], after, size+t.rowBytes(extra)
		err = t.endRow(extra)
	}
	return size, err
}

type findingTable struct {
	*table
	step, episode, episodeStep *numbers[int64]
	risk                       *numbers[float64]
	isNew                      *flags
	verdict                    verdict
}

func newFindingTable(t *table) *findingTable {
	return &findingTable{
		table: t, step: t.whole("step"), episode: t.whole("episode"), episodeStep: t.whole("episode_step"),
		verdict: newVerdict(t), risk: t.real("risk"), isNew: t.flag("new"),
	}
}

func (t *findingTable) add(spec *env.Spec, e *train.Episode) error {
	for i, finding := range e.Findings {
		t.step.add(e.Steps[finding.Step].Number)
		t.episode.add(e.Number)
		t.episodeStep.add(int64(finding.Step + 1))
		t.risk.add(spec.Failures[finding.Kind].Risk)
		t.isNew.add(finding.New)
		if err := t.endRow(t.verdict.add(spec, e.Findings[i:i+1])); err != nil {
			return err
		}
	}
	return nil
}

type metricsTable struct {
	*table
	step, episodes, failures, distinctFailures, updates *numbers[int64]
	risk, distinctRisk, episodeReward, epsilon, loss    *numbers[float64]
}

func newMetricsTable(t *table) *metricsTable {
	return &metricsTable{
		table: t, step: t.whole("step"), episodes: t.whole("episodes"),
		failures: t.whole("failures"), distinctFailures: t.whole("distinct_failures"),
		risk: t.real("risk"), distinctRisk: t.real("distinct_risk"), episodeReward: t.real("episode_reward"),
		epsilon: t.real("epsilon"), updates: t.whole("updates"), loss: t.real("loss"),
	}
}

func (t *metricsTable) add(m train.Metrics) error {
	t.step.add(m.Steps)
	t.episodes.add(m.Episodes)
	t.failures.add(m.Failures)
	t.distinctFailures.add(m.DistinctFailures)
	t.risk.add(m.Risk)
	t.distinctRisk.add(m.DistinctRisk)
	t.episodeReward.addIf(!math.IsNaN(m.EpisodeReward), m.EpisodeReward)
	t.epsilon.add(m.Epsilon)
	t.updates.add(m.Updates)
	t.loss.addIf(!math.IsNaN(m.Loss), m.Loss)
	return t.endRow(0)
}
