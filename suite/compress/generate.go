package compress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/cases"
	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
)

const (
	pivots = 10
	// longestHold bounds the steps for which a generated case holds its action.
	longestHold = 100
)

// model is an autoencoder and the rows that it learned, one for each input.
type model struct {
	*autoencoder
	rows [][]float64
}

func (s *Suite) model(method string) *model {
	if m := s.models[method]; m != nil {
		return m
	}
	random, rows := env.NewRandom(s.seed, method), s.coding.rows
	if method == Pivot {
		rows = make([][]float64, len(s.inputs))
		for _, pivot := range random.Perm(len(rows))[:min(pivots, len(rows))] {
			for i := range rows {
				rows[i] = append(rows[i], s.between(s.of[pivot], s.of[i]))
			}
		}
		standardise(rows)
		for i := range rows {
			rows[i] = slices.Concat(s.coding.rows[i], rows[i])
		}
	}
	m := &model{newAutoencoder(s.backend, len(rows[0]), batchSize, random), rows}
	m.train(rows, random)
	s.models[method] = m
	return m
}

// grid is √n by √n normal quantiles. If n is no square, some rows are one shorter.
func grid(n int) (points []point) {
	const lowest, highest = 0.01, 0.99
	quantile := func(i, of int) float64 {
		if of == 1 {
			return 0
		}
		return math.Sqrt2 * math.Erfinv(2*(lowest+(highest-lowest)*float64(i)/float64(of-1))-1)
	}
	rows := int(math.Round(math.Sqrt(float64(n))))
	for row := range rows {
		columns := (row+1)*n/rows - row*n/rows
		for column := range columns {
			points = append(points, point{quantile(column, columns), quantile(row, rows)})
		}
	}
	return points
}

// generate decodes the grid. Points that come to the same input count once.
func (s *Suite) generate(ctx context.Context, m *model, size int) (kept []input, err error) {
	seen := map[string]bool{}
	for _, at := range grid(size) {
		in, err := s.project(m.decode(at))
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, fmt.Errorf("a generated input: %w", err)
		}
		if id := fmt.Sprint(in.values, in.state.Observation, in.state.Held); !seen[id] {
			in.latent = &at
			seen[id], kept = true, append(kept, in)
		}
	}
	return kept, nil
}

// project makes a valid input of a decoded row. While the system refuses the start, the row
// moves towards the nearest original, which also lends its seed and, where no start
// can stand for them, the steps before its last action.
func (s *Suite) project(row []float64) (input, error) {
	const stages = 8
	nearest := s.coding.nearest(row)
	model := s.inputs[nearest]
	wanted, known := s.coding.restore(row), s.coding.restore(s.coding.rows[nearest])
	prefix := model.state.Prefix
	if distance.Startable(s.spec) {
		prefix = nil
	}
	for stage := range stages + 1 {
		start := env.Start{Seed: model.Case.Seed, Values: map[string]float64{}}
		maps.Copy(start.Values, model.Case.Start)
		for j, field := range s.coding.fields {
			value := wanted[j] + (known[j]-wanted[j])*float64(stage)/stages
			if field.whole {
				value = math.Floor(value + 0.5)
			}
			start.Values[field.Name] = min(max(value, field.Min), field.Max)
		}
		if in, err := s.play(start, prefix, wanted); !errors.Is(err, env.ErrBadStart) && !errors.Is(err, env.ErrLost) {
			return in, err
		}
	}
	return s.play(model.state.Start, model.state.Prefix, wanted)
}

// play takes the prefix, holds the legal action nearest to the one wanted, and records the
// episode as a case.
func (s *Suite) play(start env.Start, prefix []env.Action, wanted []float64) (input, error) {
	c := cases.New(s.spec, start)
	made := cases.Fitted{Name: "generated", Case: c}
	var action env.Action
	now, err := s.solo.Reset(start)
	for step := 0; err == nil; step++ {
		c.Trace = append(c.Trace, cases.MomentOf(now))
		switch {
		case step < len(prefix):
			action = prefix[step]
		case step == len(prefix):
			action = s.coding.legalAction(wanted, now)
		case len(now.Failures) > 0:
			c.Note(s.spec, now.Failures[0])
		}
		if c.Failure != "" || now.End != env.Running || !now.Allows(action) || step == len(prefix)+longestHold {
			break
		}
		c.Take(s.spec, action)
		made.Actions = append(made.Actions, action)
		now, err = s.solo.Step(action)
	}
	if err != nil {
		return input{}, err
	}
	if len(c.Actions) <= len(prefix) {
		return input{}, fmt.Errorf("%w: it does not allow step %d", env.ErrBadStart, len(c.Actions)+1)
	}
	return s.read(made)
}
