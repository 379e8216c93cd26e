package compare

import (
	"cmp"
	"slices"

	"github.com/gauntlet/gauntlet/internal/comparison"
	"github.com/gauntlet/gauntlet/internal/config"
	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/internal/setup"
)

func firstOfEach(axes []axis) []config.Assignment {
	var firsts []config.Assignment
	for _, values := range axes {
		firsts = append(firsts, values[0])
	}
	return firsts
}

// refuseOverlaps keeps one part of the compare section from silently undoing another.
func (p *planner) refuseOverlaps() error {
	grid, changes := firstOfEach(slices.Concat(p.gameAxes, p.testerAxes)), slices.Clone(p.shared)
	for _, c := range p.contenders {
		for _, change := range c.changes {
			if p.old != nil && setup.Within(change.Key, []string{"system"}) {
				return change.Errorf(change.Key, "a variant cannot change the system while two versions of it are compared")
			}
			// The tester's keys are applied after its kind.
			if change.Key != "tester" {
				changes = append(changes, change)
			}
		}
	}
	for _, change := range p.old {
		// The old system as a whole comes before the grid, whose keys then apply to both.
		if change.Key != "system" || slices.ContainsFunc(grid, func(a config.Assignment) bool { return a.Key == "system" }) {
			changes = append(changes, change)
		}
	}
	for _, change := range changes {
		for _, varied := range grid {
			if setup.Overlap(change.Key, varied.Key) {
				return change.Errorf(change.Key, "clashes with %s in compare.grid; set it in one place", varied.Key)
			}
		}
	}
	return nil
}

// refuseUntaken returns an error for a tester's key that no contender has.
func (p *planner) refuseUntaken() error {
	if p.WarmStart != "" && !slices.ContainsFunc(p.jobs, func(job *setup.Job) bool { return job.WarmStart != "" }) {
		return p.Errorf(setup.WarmKey, "none of the compared testers would start from it")
	}
	for _, change := range slices.Concat(p.shared, firstOfEach(p.testerAxes)) {
		if p.taken[change.Key] {
			continue
		}
		// Forcing it on the first contender yields the nearest key, or the kinds that have it.
		_, err := p.jobs[0].With([]config.Assignment{change})
		return cmp.Or(err, change.Errorf(change.Key, "none of the compared testers has this key"))
	}
	return nil
}

// refuseUnfair takes the groups of one table, and their jobs.
func refuseUnfair(groups []comparison.PlannedGroup, jobs []*setup.Job) error {
	baseline := jobs[slices.IndexFunc(groups, func(g comparison.PlannedGroup) bool { return g.Name == comparison.Baseline })]
	for i, job := range jobs {
		var err error
		switch {
		case job.TimeLimit > 0:
			err = setting.Errorf("time_limit", "a comparison gives all testers the same steps, not the same time; remove it")
		case job.Steps != baseline.Steps:
			err = setting.Errorf("steps", "%s would get %d and %s %d, but budgets must be equal; to try several, put steps in compare.grid",
				groups[i].Name, job.Steps, comparison.Baseline, baseline.Steps)
		case job.StopAtFailure != baseline.StopAtFailure:
			err = setting.Errorf("stop_at_failure", "must be the same for %s as for %s, since budgets must be equal", groups[i].Name, comparison.Baseline)
		case slices.ContainsFunc(groups[:i], func(g comparison.PlannedGroup) bool { return g.Name == groups[i].Name }):
			err = setting.Errorf("compare.variants", "two groups would be named %q", groups[i].Name)
		}
		if err != nil {
			return job.Blame("", err)
		}
	}
	return nil
}
