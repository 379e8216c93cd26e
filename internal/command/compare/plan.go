package compare

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/gauntlet/gauntlet/internal/command/run"
	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/setup"
)

// maxGroups bounds the testers and variants times the grid; their pairs grow with its square.
const maxGroups = 200

// planner expands a config into the groups of a comparison.
type planner struct {
	*setup.Job
	contenders           []contender
	gameAxes, testerAxes []axis
	// shared holds the tester's keys that flags gave. Like those of the grid, they go to
	// every tester that has them, and taken notes that one did.
	shared []config.Assignment
	taken  map[string]bool
	old    []config.Assignment
	// jobs holds a job for each group, in the plan's order.
	jobs []*setup.Job
}

// Plan lists the runs that a config asks for. It builds each group's system and tester once, so that
// every mistake shows before anything runs. Elsewhere is for runs on hardware that this machine may lack.
func Plan(ctx context.Context, name string, overrides []setup.Override, elsewhere bool) (*comparison.Plan, error) {
	var general []setup.Override
	var shared []config.Assignment
	for _, o := range overrides {
		if !isTesters(o.Key) {
			general = append(general, o)
			continue
		}
		change, err := config.Flag(o.Flag, o.Key, o.Value)
		if err != nil {
			return nil, err
		}
		shared = append(shared, change)
	}
	job, err := setup.Load(name, general...)
	if err != nil {
		return nil, err
	}
	return planComparison(ctx, job, shared, elsewhere)
}

// Check plans the config's comparison, if it names anything to compare.
func Check(ctx context.Context, j *setup.Job) (err error) {
	if c := j.Compare; len(c.Testers) > 0 || !c.Variants.IsEmpty() || !c.Grid.IsEmpty() || !c.Against.IsEmpty() {
		_, err = planComparison(ctx, j, nil, false)
	}
	return err
}

func planComparison(ctx context.Context, j *setup.Job, shared []config.Assignment, elsewhere bool) (*comparison.Plan, error) {
	p, err := newPlanner(j, shared)
	if err != nil {
		return nil, err
	}
	plan := &comparison.Plan{Options: p.Compare.Options, FirstSeed: p.Seed}
	if err := p.Blame("compare", checkOptions(plan)); err != nil {
		return nil, err
	}
	if plan.Tables, err = p.tables(); err != nil {
		return nil, err
	}
	plan.AssignDirs()
	// The first tasks are the groups in order, at the first seed.
	for i, task := range plan.Tasks()[:len(p.jobs)] {
		if elsewhere {
			// A cluster's login node has no GPU.
			p.jobs[i].Computing = setup.OnCPU
		}
		if task.Group.System, task.Group.SystemVersion, err = run.TryOut(ctx, p.jobs[i]); err != nil {
			return nil, inGroup(task.Group.Name, err)
		}
	}
	return plan, nil
}

func newPlanner(job *setup.Job, shared []config.Assignment) (p *planner, err error) {
	p = &planner{Job: job, shared: shared, taken: map[string]bool{}}
	if p.contenders, err = p.listContenders(); err != nil {
		return nil, err
	}
	if p.gameAxes, p.testerAxes, err = p.axes(); err != nil {
		return nil, err
	}
	if p.old, err = p.oldVersion(); err != nil {
		return nil, err
	}
	if p.old != nil && slices.ContainsFunc(p.Stages, func(s setup.Stage) bool { return s.Operation > 0 }) {
		return nil, p.Errorf("compare.against", "needs two fixed versions, but the system learns in its phases")
	}
	return p, p.refuseOverlaps()
}

func checkOptions(plan *comparison.Plan) error {
	if plan.FirstSeed > math.MaxInt64-int64(plan.Seeds) {
		return setting.Errorf("seeds", "counting up from the seed %d would pass the largest number", plan.FirstSeed)
	}
	return plan.CheckMetrics(reflect.TypeFor[run.Summary]())
}

// combinations lists the points of a grid. It stops soon after they are too many.
func combinations(axes []axis) [][]config.Assignment {
	points := [][]config.Assignment{nil}
	for _, values := range axes {
		var longer [][]config.Assignment
		for i := 0; i < len(points) && len(longer) <= maxGroups; i++ {
			for _, value := range values {
				longer = append(longer, append(slices.Clip(points[i]), value))
			}
		}
		points = longer
	}
	return points
}

func describePoint(point []config.Assignment) comparison.Settings {
	settings := comparison.Settings{}
	for _, a := range point {
		settings = append(settings, comparison.Setting{Key: a.Key, Value: a.String()})
	}
	return settings
}

func (p *planner) tables() ([]comparison.PlannedTable, error) {
	sides := []string{""}
	if p.old != nil {
		sides = []string{comparison.New, comparison.Old}
	}
	var tables []comparison.PlannedTable
	for _, point := range combinations(p.gameAxes) {
		for _, side := range sides {
			table, changes, first := comparison.PlannedTable{Settings: describePoint(point), Side: side}, config.Flatten(point...), len(p.jobs)
			if side == comparison.Old {
				changes = slices.Concat(p.old, changes)
			}
			for _, c := range p.contenders {
				groups, err := p.groups(c, changes)
				if err != nil {
					return nil, inGroup(c.name, err)
				}
				table.Groups = append(table.Groups, groups...)
			}
			if err := refuseUnfair(table.Groups, p.jobs[first:]); err != nil {
				return nil, err
			}
			table.Steps = p.jobs[first].Steps
			tables = append(tables, table)
		}
	}
	return tables, p.refuseUntaken()
}

// groups multiplies a contender by the keys of the grid that its tester has.
func (p *planner) groups(c contender, changes []config.Assignment) ([]comparison.PlannedGroup, error) {
	job, err := p.With(slices.Concat(changes, c.changes))
	if err != nil {
		return nil, err
	}
	// What all contenders share may pass some of them by, but a variant's own keys may not.
	for _, key := range job.Unheeded {
		if slices.ContainsFunc(c.changes, func(change config.Assignment) bool { return change.Key == key }) {
			return nil, job.BlameUnheeded(key)
		}
	}
	own, err := config.Plain(job.Tester)
	if err != nil {
		return nil, err
	}
	lacks := func(a config.Assignment) bool {
		_, has := own[strings.Split(a.Key, ".")[1]]
		p.taken[a.Key] = p.taken[a.Key] || has
		return !has
	}
	shared := slices.DeleteFunc(slices.Clone(p.shared), lacks)
	var groups []comparison.PlannedGroup
	for _, point := range combinations(slices.DeleteFunc(slices.Clone(p.testerAxes), func(a axis) bool { return lacks(a[0]) })) {
		if len(p.jobs) == maxGroups {
			return nil, p.Errorf("compare", "the testers and variants times the grid make more than the limit of %d groups", maxGroups)
		}
		varied, err := job.With(slices.Concat(shared, config.Flatten(point...)))
		if err != nil {
			return nil, err
		}
		varied.Compare = setup.DefaultComparing()
		if err := cmp.Or(varied.RefuseSlips(), varied.RefuseSecrets()); err != nil {
			return nil, err
		}
		text, err := config.Marshal(varied.Config)
		if err != nil {
			return nil, err
		}
		settings := describePoint(point)
		p.jobs, groups = append(p.jobs, varied), append(groups, comparison.PlannedGroup{
			Name: strings.TrimSpace(c.name + " " + settings.String()), Tester: job.Tester.Kind, Variant: c.variant,
			Settings: settings, Config: string(text),
		})
	}
	return groups, nil
}

func inGroup(name string, err error) error { return fmt.Errorf("%w (for %s)", err, name) }
