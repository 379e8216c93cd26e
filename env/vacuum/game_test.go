package vacuum

import (
	"errors"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/envtest"
)

// beeline closes the east-west gap first and ignores the stairs.
var beeline = Controller{Version: "beeline", Move: func(seen []float64) int {
	switch dx, dy := seen[6]-seen[0], seen[7]-seen[1]; {
	case dx > 0:
		return 2
	case dx < 0:
		return 3
	case dy > 0:
		return 0
	}
	return 1
}}

func configWith(change func(*Config)) Config {
	config := DefaultConfig()
	change(&config)
	return config
}

func TestConforms(t *testing.T) {
	opens := map[string]func(int) (env.Game, error){
		"driving": func(lanes int) (env.Game, error) { return NewDriving(DefaultRoom(), lanes) },
	}
	for name, change := range map[string]func(*Config){
		"default":  func(*Config) {},
		"fixed":    func(c *Config) { c.Marks = "fixed" },
		"obstacle": func(c *Config) { c.Obstacle = []int{4, 4} },
		"smallest": func(c *Config) { c.Width, c.Height = 3, 3 },
		"largest":  func(c *Config) { c.Width, c.Height = 100, 100 },
	} {
		opens[name] = func(lanes int) (env.Game, error) { return New(configWith(change), beeline, lanes) }
	}
	for name, open := range opens {
		t.Run(name, func(t *testing.T) {
			envtest.Conform(t, open)
			envtest.NoAllocation(t, open)
		})
	}
}

var besideStairs = env.Start{Values: map[string]float64{
	"robot_x": 0, "robot_y": 2, "stairs_west": 2, "stairs_south": 1, "stairs_east": 3, "stairs_north": 2,
}}

func TestRules(t *testing.T) {
	for name, test := range map[string]struct {
		marks   []tile
		end     env.End
		failure env.Failure
		margin  float64
	}{
		"fall":      {[]tile{{4, 2}, {4, 2}}, env.Terminated, env.Failure{Kind: fallKind, Signature: "stairs 2,1 to 3,2, from 1,2"}, 0},
		"crash":     {[]tile{{0, 0}}, env.Terminated, env.Failure{Kind: crashKind, Signature: "stairs 2,1 to 3,2, from 0,2"}, 0},
		"arrival":   {[]tile{{1, 2}}, env.Terminated, env.Failure{}, 1},
		"time's up": {[]tile{{4, 0}, {0, 3}, {4, 0}}, env.Truncated, env.Failure{}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			config := configWith(func(c *Config) { c.Width, c.Height, c.Horizon, c.Obstacle = 5, 4, 3, []int{0, 1} })
			game, _ := New(config, beeline, 1)
			solo := env.NewSolo(game, 0)
			state, err := solo.Reset(besideStairs)
			for _, mark := range test.marks {
				if err != nil || state.End != env.Running {
					t.Fatal("ended early", err)
				}
				state, err = solo.Step(env.Action{Index: config.index(mark)})
			}
			failure := append(state.Failures, env.Failure{})[0]
			if state.End != test.end || failure != test.failure || state.Measurements[2] != test.margin {
				t.Errorf("got %v, %v and margin %v", state.End, failure, state.Measurements[2])
			}
		})
	}
}

func TestMaskAndDrawing(t *testing.T) {
	config := configWith(func(c *Config) { c.Width, c.Height, c.Marks, c.Obstacle = 5, 4, "fixed", []int{0, 1} })
	game, _ := New(config, beeline, 1)
	solo, mark := env.NewSolo(game, 0), env.Action{Index: config.index(tile{4, 3})}
	legal := func(state *env.State) (count int) {
		for _, allowed := range state.Mask {
			if allowed {
				count++
			}
		}
		return count
	}
	if state, _ := solo.Reset(besideStairs); legal(state) != 20-4-1-1 {
		t.Errorf("%d marks are legal; want all but the stairs, the robot and the obstacle", legal(state))
	}
	state, _ := solo.Step(mark)
	if legal(state) != 1 || !state.Allows(mark) {
		t.Error("a fixed mark must stay")
	}
	if got, want := config.Draw(state, &mark), " . . . . M\n . R # # .\n O . # # .\n . . . . .\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestImpossibleRooms(t *testing.T) {
	for want, change := range map[string]func(*Config){
		"width: must be at least 3":       func(c *Config) { c.Width = 2 },
		"height: must be at most 100":     func(c *Config) { c.Height = 101 },
		"does not fit off the walls":      func(c *Config) { c.Width, c.StairwellMin = 5, 4 },
		"more than stairwell_max":         func(c *Config) { c.StairwellMin = 5 },
		"outside the room":                func(c *Config) { c.Obstacle = []int{10, 0} },
		"needs two numbers":               func(c *Config) { c.Obstacle = []int{1} },
		"leaves no place for a stairwell": func(c *Config) { c.Width, c.Height, c.Obstacle = 3, 3, []int{1, 1} },
	} {
		if _, err := New(configWith(change), beeline, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestImpossibleStarts(t *testing.T) {
	game, _ := New(DefaultConfig(), beeline, 1)
	for _, values := range []map[string]float64{
		{"robot_x": 10}, {"robot_x": 0.5}, {"sofa": 1}, {"stairs_west": 8, "stairs_east": 1},
		{"stairs_west": 1, "stairs_south": 1, "robot_x": 1, "robot_y": 1},
	} {
		if _, err := env.NewSolo(game, 0).Reset(env.Start{Values: values}); !errors.Is(err, env.ErrBadStart) {
			t.Errorf("%v: got %v", values, err)
		}
	}
}
