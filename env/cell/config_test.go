package cell

import (
	"reflect"
	"strings"
	"testing"

	"github.com/gauntlet/gauntlet/drawing"
)

func TestBadConfigsNameTheirKey(t *testing.T) {
	own := func(change func(*Config)) *Config {
		return cellWith(func(c *Config) { c.Layout = published(2); change(c) })
	}
	for want, config := range map[string]configurable{
		"carts.1.0: the route leads to robot 3":                 own(func(c *Config) { c.Carts[1][0][1] = 3 }),
		"carts.0.1: a route needs two robots":                   own(func(c *Config) { c.Carts[0][1] = []int{0} }),
		"carts.0.1: the cart already has":                       own(func(c *Config) { c.Carts[0][1] = []int{1, 0} }),
		"task.3: the layout is unsolvable: no robot can":        own(func(c *Config) { c.Robots[1] = nil }),
		"task.1: the layout is unsolvable: after":               own(func(c *Config) { c.Carts = nil }),
		`robots.2.0: "dril" is not in the task; did you`:        own(func(c *Config) { c.Robots[2][0] = "dril" }),
		`task.0: "drill" is out of place`:                       own(func(c *Config) { c.Task = c.Task[1:] }),
		"task: needs 2 to 16":                                   own(func(c *Config) { c.Task = nil }),
		"layout: is a whole cell":                               own(func(c *Config) { c.Published = new(1) }),
		"generate: draws the robots":                            own(func(c *Config) { c.Generate = &Generator{Robots: 5} }),
		`mutants.0: there is no agent "r3"`:                     own(func(c *Config) { c.Mutants = []string{"lost-request r3"} }),
		"bugs.1: the thesis's F3 lies in the input":             own(func(c *Config) { c.Bugs = []string{"F1", "F3"} }),
		`bugs.0: there is no bug "F2" here; choose from F1, F4`: pillsWith(func(c *PillsConfig) { c.Bugs = []string{"F2"} }),
		"mutants.0: needs an operator and an agent":             own(func(c *Config) { c.Mutants = []string{"lost-request"} }),
		"generate: 2 carts with 3 routes":                       cellWith(func(c *Config) { c.Generate = &Generator{Robots: 9, Carts: new(2)} }),
		"generate.tools: has no effect":                         cellWith(func(c *Config) { c.Task, c.Generate = []string{produce, consume}, &Generator{Robots: 5, Tools: new(3)} }),
		`belts.0: there is no station "a9"`:                     pillsWith(func(c *PillsConfig) { c.Belts[0][1] = "a9" }),
		`stations.1.name: the name "a0" is taken`:               pillsWith(func(c *PillsConfig) { c.Stations[1].Name = "a0" }),
		"stations.1.stock: a dispenser needs":                   pillsWith(func(c *PillsConfig) { c.Stations[1].Stock = nil }),
		"recipes.1.portions.0: the layout is unsolvable":        pillsWith(func(c *PillsConfig) { c.Recipes[1].Portions[0].Amount = 101 }),
		"recipes.2.portions.1: the layout is unsolvable":        pillsWith(func(c *PillsConfig) { c.Belts = c.Belts[:12] }),
	} {
		if _, err := config.rules(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestGeneratedLayoutsAreSoundAndRepeatable(t *testing.T) {
	for robots := 4; robots <= 48; robots++ {
		for routes := 3; routes <= 6; routes++ {
			config := cellWith(func(c *Config) {
				c.Generate = &Generator{Robots: robots, Tools: new(1 + robots%3), Routes: &routes, Seed: int64(routes)}
			})
			if _, err := config.rules(); err != nil {
				t.Fatalf("%d robots: %v", robots, err)
			}
			first, _ := config.layout()
			again, _ := config.layout()
			config.Generate.Seed += 10
			if other, _ := config.layout(); !reflect.DeepEqual(first, again) || reflect.DeepEqual(first, other) {
				t.Fatalf("the seed does not decide the layout of %d robots", robots)
			}
		}
	}
}

func TestTextDrawing(t *testing.T) {
	config := cellWith(func(c *Config) { c.Published = new(4) })
	b := newBench(t, config)
	b.play("wait", "fail c0 route 0-2")
	const want = ` [r0]  produce [insert]  oo
 [r1]  [tighten]
 [r2]  [drill] consume
 [c0]  [0-1] !0-2 [1-2]
 [c1]  1-2 0-1 [0-2]
`
	if got := config.Draw(b.state, nil); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestPicturesStayOnTheCanvas(t *testing.T) {
	for name, config := range soundPlants() {
		b := newBench(t, config)
		b.wander(1, 20, 3, func() {})
		var canvas drawing.Canvas
		config.(drawing.Illustrator).Illustrate(&canvas, []drawing.Moment{{Observation: b.state.Observation}})
		for _, shape := range canvas.Shapes {
			if x, y := shape.At[0], shape.At[1]; !(0 < x && x < canvas.Width && 0 < y && y < canvas.Height) {
				t.Errorf("%s: %+v is off the canvas", name, shape)
			}
		}
		if len(canvas.Shapes) < len(b.routes)+b.robots {
			t.Errorf("%s has only %d shapes", name, len(canvas.Shapes))
		}
	}
}
