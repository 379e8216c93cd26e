package comparison

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gauntlet/gauntlet/internal/atomicfile"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const (
	// PlanFile marks a folder as a comparison's.
	PlanFile = "plan.json"
	// Baseline is the tester that every table has.
	Baseline = "random"
)

// Options are the settings that leave each run as it is, so they may change on resuming.
type Options struct {
	Seeds   int      `json:"seeds" yaml:"seeds" min:"1" max:"1000" help:"runs of each tester, counting up from the config's seed"`
	Metric  string   `json:"metric" yaml:"metric" help:"what decides: a dotted path to a number in each run's summary.json"`
	Better  string   `json:"better" yaml:"better" oneof:"auto higher lower" help:"auto is lower for seconds and for the first failure, and else higher"`
	Also    []string `json:"also" yaml:"also" help:"further metrics to show"`
	Replays int      `json:"replays" yaml:"replays" min:"1" max:"1000" help:"how often a case is repeated on each version of the system"`
}

// DefaultOptions compare distinct failures over ten seeds.
func DefaultOptions() Options {
	return Options{Seeds: 10, Metric: "distinct_failures", Better: "auto", Replays: 5}
}

// Plan is all that making and gathering the runs needs. It does not refer to the
// config that it was made from.
type Plan struct {
	FormatVersion int `json:"format_version"`
	Options
	FirstSeed int64          `json:"first_seed"`
	Tables    []PlannedTable `json:"tables"`
}

// PlannedTable becomes a [Table]. If there are two versions, each Old follows its New.
type PlannedTable struct {
	Settings Settings       `json:"settings"`
	Side     string         `json:"side,omitempty"`
	Steps    int64          `json:"steps"`
	Groups   []PlannedGroup `json:"groups"`
}

// PlannedGroup becomes a [Group].
type PlannedGroup struct {
	Name          string   `json:"name"`
	Tester        string   `json:"tester"`
	Variant       string   `json:"variant,omitempty"`
	Settings      Settings `json:"settings"`
	System        string   `json:"system"`
	SystemVersion string   `json:"system_version"`
	// Dir holds a folder for each seed.
	Dir string `json:"dir"`
	// Config is the YAML of every effective setting, which may start programs.
	Config string `json:"config"`
}

// Title names what sets the table apart.
func (t *PlannedTable) Title() string {
	if t.Side == "" {
		return t.Settings.String()
	}
	return strings.TrimSpace(t.Side + " version " + t.Settings.String())
}

// Baseline returns the table's random tester, whose system no variant has changed.
func (t *PlannedTable) Baseline() *PlannedGroup {
	for i := range t.Groups {
		if t.Groups[i].Name == Baseline {
			return &t.Groups[i]
		}
	}
	return &t.Groups[0]
}

// Task is one run. Dir starts at the comparison's folder.
type Task struct {
	Group *PlannedGroup
	Seed  int64
	Dir   string
}

func (p *Plan) task(group *PlannedGroup, index int) Task {
	seed := p.FirstSeed + int64(index)
	return Task{group, seed, path.Join(group.Dir, fmt.Sprintf("seed-%d", seed))}
}

// Tasks lists the runs seed by seed, so that a change in the machine's load falls on all groups.
func (p *Plan) Tasks() []Task {
	var tasks []Task
	for index := range p.Seeds {
		for _, table := range p.Tables {
			for i := range table.Groups {
				tasks = append(tasks, p.task(&table.Groups[i], index))
			}
		}
	}
	return tasks
}

// AssignDirs gives each group a folder of its own.
func (p *Plan) AssignDirs() {
	taken := map[string]bool{}
	free := func(parent, name string) string {
		dir := path.Join(parent, name)
		for number := 2; taken[dir]; number++ {
			dir = path.Join(parent, fmt.Sprintf("%s-%d", name, number))
		}
		taken[dir] = true
		return dir
	}
	for _, table := range p.Tables {
		parent := "runs"
		if title := table.Title(); title != "" {
			parent = free(parent, slug(title))
		}
		for i := range table.Groups {
			table.Groups[i].Dir = free(parent, slug(table.Groups[i].Name))
		}
	}
}

var word = regexp.MustCompile(`[a-z0-9_]+(\.[a-z0-9_]+)*`)

func slug(name string) string {
	const longest = 80
	text := strings.Join(word.FindAllString(strings.ToLower(name), -1), "-")
	return cmp.Or(strings.TrimRight(text[:min(len(text), longest)], ".-"), "unnamed")
}

// Write stores the plan in a comparison's folder.
func (p *Plan) Write(dir string) error {
	p.FormatVersion = FormatVersion
	text, err := json.MarshalIndent(p, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(dir, PlanFile), append(text, '\n'))
}

// ReadPlan reads what [Plan.Write] wrote.
func ReadPlan(dir string) (*Plan, error) {
	file := filepath.Join(dir, PlanFile)
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("%s is not a comparison's folder: %w", dir, err)
	}
	p := &Plan{}
	switch err := json.Unmarshal(text, p); {
	case p.FormatVersion > FormatVersion:
		return nil, fmt.Errorf("%s: has format version %d and this Gauntlet reads up to %d; use a newer Gauntlet", file, p.FormatVersion, FormatVersion)
	case err != nil:
		return nil, fmt.Errorf("%s: is damaged: %w", file, err)
	case !p.isWhole():
		return nil, fmt.Errorf("%s: is damaged: it does not describe a comparison", file)
	}
	return p, nil
}

func (p *Plan) isWhole() bool {
	for _, table := range p.Tables {
		for _, group := range table.Groups {
			if !filepath.IsLocal(group.Dir) {
				return false
			}
		}
		if len(table.Groups) == 0 || table.Steps < 1 || table.Side != "" && len(p.Tables)%2 != 0 {
			return false
		}
	}
	return len(p.Tables) > 0 && setting.Check(p.Options) == nil
}
