package run

// Comparing is a config's compare section.
type Comparing struct {
	Seeds int `yaml:"seeds" min:"0" help:"runs of each tester"`
}
