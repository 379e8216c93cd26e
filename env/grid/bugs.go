package grid

import (
	"cmp"
	"slices"
	"strings"
)

// Thresholds say when a bug bites. Those left at 0 are the thesis's for 1,000 plants, and
// shrink with the most plants that the config allows.
type Thresholds struct {
	Many  int `yaml:"many" min:"0" max:"1000" help:"spada-f1 needs more virtual power plants than this; 0 is a tenth of the most plants"`
	Few   int `yaml:"few" min:"0" max:"1000" help:"spada-f2 needs fewer than this; 0 is 5, or less in a small grid"`
	Large int `yaml:"large" min:"0" max:"1000" help:"the other bugs need parts with more plants than this; 0 is a tenth of the most plants"`
	Small int `yaml:"small" min:"0" max:"1000" help:"psopp's bugs also bite on parts with fewer plants than this; 0 is 2, which no valid part is below"`
}

// defects are the switches that the mechanisms read.
type defects struct {
	Thresholds
	omitsAmongMany, omitsAmongFew, truncates, replaces    bool
	splitOverwrites, joinKeepsInput, splitLosesPart       bool
	joinLosesPlant, exchangeDoubles, fixedExchangeDoubles bool
}

func (c *Config) defects() defects {
	tenth, given := max(3, c.Plants[1]/10), c.Thresholds
	on := func(name string) bool { return slices.Contains(c.Bugs, name) }
	return defects{
		Thresholds: Thresholds{
			Many: cmp.Or(given.Many, tenth), Few: cmp.Or(given.Few, min(5, tenth)),
			Large: cmp.Or(given.Large, tenth), Small: cmp.Or(given.Small, 2),
		},
		omitsAmongMany: on("spada-f1"), omitsAmongFew: on("spada-f2"), truncates: on("spada-f3"), replaces: on("spada-f4"),
		splitOverwrites: on("psopp-f1"), joinKeepsInput: on("psopp-f2"), splitLosesPart: on("psopp-f3"),
		joinLosesPlant: on("psopp-f4"), exchangeDoubles: on("psopp-f5"), fixedExchangeDoubles: on("psopp-f5d"),
	}
}

// extreme reports whether both parts have sizes at which PSOPP's bugs bite.
func (t Thresholds) extreme(a, b []plant) bool {
	return (len(a) < t.Small || len(a) > t.Large) && (len(b) < t.Small || len(b) > t.Large)
}

func mechanismOf(bug string) string {
	mechanism, _, _ := strings.Cut(bug, "-")
	return mechanism
}
