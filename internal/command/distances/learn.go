package distances

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gauntlet/gauntlet/distance"
	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/folder"
	"github.com/gauntlet/gauntlet/internal/input"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/setup"
	"github.com/gauntlet/gauntlet/internal/textfile"
	"github.com/gauntlet/gauntlet/nn"
)

// Lesson says what a distance is learned from, and how. Zero values mean defaults.
type Lesson struct {
	// Sources are run folders, whose steps are read, and configs, on which Steps are recorded.
	Sources   []string
	Overrides []setup.Override
	Steps     int
	// From is a stored distance to fine-tune, which settles the next three.
	From     string
	Method   string
	Discount float64
	HoldOut  []string
	distance.Training
}

// DefaultSteps are recorded on a config.
const DefaultSteps = 500_000

// Read loads a learned distance.
func Read(path string, backend nn.Backend) (*distance.Learned, error) {
	file, err := textfile.ReadRegular(path)
	if err != nil {
		return nil, input.Blame(err)
	}
	learned, err := distance.Unmarshal(file, backend)
	if err != nil {
		return nil, input.Errorf("%s is not a learned distance: %w", path, err)
	}
	return learned, nil
}

// Learn trains a new distance, or fine-tunes a stored one.
func Learn(ctx context.Context, lesson Lesson, backend nn.Backend) (learned *distance.Learned, err error) {
	if err := lesson.check(); err != nil {
		return nil, err
	}
	if lesson.From != "" {
		if learned, err = Read(lesson.From, backend); err != nil {
			return nil, err
		}
	}
	var gathered gathering
	if learned != nil {
		if err := gathered.admit(learned.Spec); err != nil {
			return nil, err
		}
	}
	for i, source := range lesson.Sources {
		if folder.IsDir(source) {
			err = gathered.read(source)
		} else {
			err = gathered.record(ctx, source, lesson.Overrides, cmp.Or(lesson.Steps, DefaultSteps), lesson.Seed+int64(i)<<32)
		}
		if err != nil {
			return nil, err
		}
	}
	if learned == nil {
		if learned, err = lesson.untrained(gathered.Transitions, backend); err != nil {
			return nil, input.Blame(err)
		}
	} else if learned.HoldOut.Meets(gathered.Transitions) {
		// A lab has one room, and it must be learned even if the first training kept it out.
		learned.HoldOut = distance.HoldOut{}
	}
	if err = learned.Train(ctx, gathered.Transitions, lesson.Training); errors.Is(err, distance.ErrNothingToLearn) {
		return nil, input.Errorf("%w, as --hold-out keeps out all %d", err, gathered.Len())
	}
	return learned, err
}

func (l *Lesson) check() error {
	records := slices.ContainsFunc(l.Sources, func(source string) bool { return !folder.IsDir(source) })
	switch {
	case len(l.Sources) == 0:
		return input.Errorf("name at least one run folder or config to learn from")
	case !records && (l.Steps > 0 || len(l.Overrides) > 0):
		return input.Errorf("--steps and --set apply to recording on a config, and only run folders were given")
	case l.From != "" && (l.Method != "" || l.Discount != 0 || len(l.HoldOut) > 0):
		return input.Errorf("--method, --discount and --hold-out belong to a distance's first training, so they do not go with --warm-start")
	case l.Method != "" && l.Method != distance.Futures && l.Method != distance.Pairs:
		return input.Errorf("--method %q: %s", l.Method, setting.Suggest(l.Method, []string{distance.Futures, distance.Pairs}))
	}
	return nil
}

func (l *Lesson) untrained(t *distance.Transitions, backend nn.Backend) (*distance.Learned, error) {
	holdOut, fields := distance.HoldOut{Seed: l.Seed}, t.Spec().Observation
	for _, name := range l.HoldOut {
		field := env.FieldIndex(fields, name)
		if field < 0 {
			return nil, fmt.Errorf("--hold-out: %q is no observation field; %s", name, setting.Suggest(name, env.FieldNames(fields)))
		}
		holdOut.Fields = append(holdOut.Fields, field)
	}
	return distance.New(t, cmp.Or(l.Method, distance.Futures), cmp.Or(l.Discount, distance.DefaultDiscount), holdOut, backend, l.Seed)
}
