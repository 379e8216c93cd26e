package report

import (
	"io/fs"
	"math/rand/v2"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/dataset"
)

// Rules look at this much of a run, so that their time and memory are bounded.
const (
	maxRuleSteps  = 2_000_000
	maxRuleGroups = 16
	maxRuleFields = 64
	maxGaps       = 32
	// A sample holds so many rows that failed in each way, and so many of any sort.
	failingRows, anyRows = 1500, 12_000
)

// example is a step or an episode, as rules see it.
type example struct {
	values []float64
	// failed has a bit for each group, by rank.
	failed uint16
	// heldOut examples judge a rule and do not shape it. All of an episode's are alike.
	heldOut bool
}

// reservoir keeps a uniform sample of the examples offered to it.
type reservoir struct {
	kept    []example
	offered int64
	spare   []float64
}

func (r *reservoir) offer(e example, size int, random *rand.Rand) {
	r.offered++
	if width := len(e.values); len(r.kept) < size {
		if len(r.spare) < width {
			r.spare = make([]float64, 256*width)
		}
		e.values, r.spare = append(r.spare[:0:width], e.values...), r.spare[width:]
		r.kept = append(r.kept, e)
	} else if i := random.Int64N(r.offered); i < int64(size) {
		e.values = append(r.kept[i].values[:0], e.values...)
		r.kept[i] = e
	}
}

// sample stands for all steps, or all episodes. Failures have reservoirs of their own
// since they are rare.
type sample struct {
	// fields are those of an example, and then one for each gap.
	fields  []field
	gaps    []gap
	all     reservoir
	failing [maxRuleGroups]reservoir
	random  *rand.Rand
}

// field is something that a rule may ask about. One with choices is an index of them.
type field struct {
	name    string
	choices []string
	isGap   bool
}

func (s *sample) offer(e example) {
	s.all.offer(e, anyRows, s.random)
	for i := 0; e.failed>>i != 0; i++ {
		if e.failed>>i&1 == 1 {
			s.failing[i].offer(e, failingRows, s.random)
		}
	}
}

// gap is the position of one field, and of another that is taken from it.
type gap [2]int

// gapsOf pairs the fields that have much the same range, since those are likely to have the same unit.
// A range of 0 to 1 says nothing of that.
func gapsOf(declared []env.Field) (gaps []gap) {
	for second, b := range declared[:min(len(declared), maxRuleFields)] {
		for first, a := range declared[:second] {
			shared, spanned := min(a.Max, b.Max)-max(a.Min, b.Min), max(a.Max, b.Max)-min(a.Min, b.Min)
			if a.Bounded() && b.Bounded() && shared > spanned/2 && spanned != 1 {
				gaps = append(gaps, gap{first, second})
			}
		}
	}
	return gaps[:min(len(gaps), maxGaps)]
}

func newSample(fields []field, gaps []gap) *sample {
	s := &sample{fields: slices.Clone(fields), gaps: gaps, random: env.NewRandom(0, "report").Rand}
	for _, g := range gaps {
		s.fields = append(s.fields, field{name: fields[g[0]].name + " − " + fields[g[1]].name, isGap: true})
	}
	return s
}

// withGaps replaces each row by one that has a value for every field.
func (s *sample) withGaps(rows [][]float64) [][]float64 {
	values := make([]float64, 0, len(rows)*len(s.fields))
	for i, row := range rows {
		values = append(values, row...)
		for _, g := range s.gaps {
			values = append(values, row[g[0]]-row[g[1]])
		}
		rows[i] = values[len(values)-len(s.fields):]
	}
	return rows
}

func fieldsOf(declared []env.Field, prefix string) (fields []field) {
	for _, f := range declared[:min(len(declared), maxRuleFields)] {
		fields = append(fields, field{name: prefix + name(f.Name)})
	}
	return fields
}

// readSamples draws steps, each by what was observed before it and by its action, and
// episodes, each by what was observed at its start.
func (p *runPage) readSamples() (steps, starts *sample, err error) {
	observed, acted := fieldsOf(p.spec.Observation, ""), fieldsOf(p.spec.Actions.Box, "the tester's ")
	finite := p.spec.Actions.Finite()
	if finite {
		acted = []field{{name: "the tester's action", choices: p.spec.Actions.Names}}
	}
	gaps := gapsOf(p.spec.Observation)
	steps, starts = newSample(slices.Concat(observed, acted), gaps), newSample(observed, gaps)
	failed := p.failedSteps()
	steps.all.kept = make([]example, 0, min(len(failed), anyRows))
	var step, start example
	var current, rows int64
	endEpisode := func() {
		if len(start.values) > 0 {
			starts.offer(start)
		}
	}
	err = dataset.Scan(p.run.Dir, "steps", func(part *dataset.Part) error {
		number, episode, episodeStep := part.Wholes("step"), part.Wholes("episode"), part.Wholes("episode_step")
		observation, action, vector := part.Vectors("observation"), part.Wholes("action"), part.Vectors("action_vector")
		failure := part.Texts("failure")
		for row := range part.Rows {
			if rows++; rows > p.episodes.fairRows || number.Value(row) > maxRuleSteps {
				return fs.SkipAll
			}
			step.values = append(step.values[:0], observation.Value(row)[:len(observed)]...)
			if episode.Value(row) != current {
				endEpisode()
				current, step.heldOut = episode.Value(row), steps.random.IntN(3) == 0
				// An episode that was restored from a snapshot has no start of its own.
				if start = (example{values: start.values[:0], heldOut: step.heldOut}); episodeStep.Value(row) == 1 {
					start.values = append(start.values, step.values...)
				}
			}
			if finite {
				step.values = append(step.values, float64(action.Value(row)))
			} else {
				step.values = append(step.values, vector.Value(row)[:len(acted)]...)
			}
			if step.failed = 0; number.Value(row) < int64(len(failed)) {
				step.failed = failed[number.Value(row)]
			}
			// While a run is going, its findings may lag behind its steps.
			if failure.IsValid(row) {
				step.failed |= p.findings.groups[failure.Value(row)].bit()
			}
			start.failed |= step.failed
			steps.offer(step)
		}
		return nil
	})
	endEpisode()
	return steps, starts, err
}

// failedSteps says, by a step's number, in which ways it failed.
func (p *runPage) failedSteps() []uint16 {
	failed := make([]uint16, min(max(p.tally.Steps, 0), maxRuleSteps)+1)
	for _, f := range p.findings.early {
		if f.step >= 0 && f.step < int64(len(failed)) {
			failed[f.step] |= f.group.bit()
		}
	}
	return failed
}

// bit stands for the group in an example, or is 0 if the group gets no rule.
func (g *group) bit() uint16 {
	if g == nil || g.Rank == 0 || g.Rank > maxRuleGroups {
		return 0
	}
	return 1 << (g.Rank - 1)
}
