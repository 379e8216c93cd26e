package scenario

// FormatVersion is that of the model file.
const FormatVersion = 1

// file is a model as written. The order of a map's keys comes from the document.
type file struct {
	Version  int    `yaml:"version"`
	Name     string `yaml:"name"`
	Features struct {
		Tree map[string]featureFile `yaml:"tree"`
		Init map[string]bool        `yaml:"init"`
	} `yaml:"features"`
	Vars        map[string]variableFile `yaml:"vars"`
	Defs        map[string]string       `yaml:"defs"`
	Constraints []string                `yaml:"constraints"`
	Machines    map[string]machineFile  `yaml:"machines"`
	Net         struct {
		Bound       int                       `yaml:"bound" min:"1" max:"1000000000"`
		Places      map[string]placeFile      `yaml:"places"`
		Transitions map[string]transitionFile `yaml:"transitions"`
	} `yaml:"net"`
	SUT struct {
		Faults []string                `yaml:"faults"`
		Vars   map[string]variableFile `yaml:"vars"`
		Calls  map[string][]string     `yaml:"calls"`
	} `yaml:"sut"`
	Risks    map[string]float64 `yaml:"risks" above:"0" max:"1e9"`
	Coverage struct {
		Pairs []string `yaml:"pairs"`
	} `yaml:"coverage"`
	RL struct {
		Observe []string `yaml:"observe"`
		Reward  string   `yaml:"reward"`
		Margin  string   `yaml:"margin"`
		Horizon int      `yaml:"horizon" min:"1" max:"100000"`
	} `yaml:"rl"`
}

type featureFile struct {
	Mandatory []string `yaml:"mandatory"`
	Optional  []string `yaml:"optional"`
	OneOf     []string `yaml:"one_of"`
	AnyOf     []string `yaml:"any_of"`
}

type variableFile struct {
	Range   *[2]int   `yaml:"range" min:"-1000000000" max:"1000000000"`
	Values  []string  `yaml:"values"`
	Init    string    `yaml:"init"`
	Weights []float64 `yaml:"weights" min:"0" max:"1e9"`
}

type machineFile struct {
	Init  string              `yaml:"init"`
	Arcs  []arcFile           `yaml:"arcs"`
	Entry map[string][]string `yaml:"entry"`

	After  *int                          `yaml:"after" min:"1" max:"1000000"`
	Usage  map[string]map[string]float64 `yaml:"usage" min:"0" max:"1e9"`
	Series []float64                     `yaml:"series" min:"-1e15" max:"1e15"`
	Ranges []rangeFile                   `yaml:"ranges"`

	Zones    map[string]zoneFile `yaml:"zones"`
	Stepping *float64            `yaml:"stepping" above:"0"`
	Scale    *float64            `yaml:"scale" above:"0" max:"1e6"`
	Offset   [2]float64          `yaml:"offset" min:"-1e9" max:"1e9"`
}

type arcFile struct {
	From   []string `yaml:"from"`
	To     string   `yaml:"to"`
	After  *int     `yaml:"after" min:"1" max:"1000000"`
	Event  []string `yaml:"event"`
	When   string   `yaml:"when"`
	Weight string   `yaml:"weight"`
	Do     []string `yaml:"do"`

	key string
}

type rangeFile struct {
	Range *[2]float64 `yaml:"range"`
	Do    []string    `yaml:"do"`
}

type zoneFile struct {
	X     [2]float64          `yaml:"x" min:"-1e9" max:"1e9"`
	Y     [2]float64          `yaml:"y" min:"-1e9" max:"1e9"`
	Do    []string            `yaml:"do"`
	Zones map[string]zoneFile `yaml:"zones"`
}

type placeFile struct {
	Tokens int  `yaml:"tokens" min:"0"`
	Cap    *int `yaml:"cap" min:"1" max:"1000000000"`
}

type transitionFile struct {
	Take   []string `yaml:"take"`
	Put    []string `yaml:"put"`
	When   string   `yaml:"when"`
	Weight string   `yaml:"weight"`
	Do     []string `yaml:"do"`
	Tick   *struct {
		Budget int      `yaml:"budget" min:"1" max:"1000000"`
		To     []string `yaml:"to"`
	} `yaml:"tick"`
}
