package estimate

// The methods.
const (
	Importance = "importance"
	MonteCarlo = "monte-carlo"
)

// Config is a config's estimate section.
type Config struct {
	Probabilities map[string]float64 `yaml:"probabilities" min:"0" max:"1" help:"nominal probabilities by action, in place of the system's, as in {gust: 0.01, calm: 0.99}"`
	Normal        map[string]Normal  `yaml:"normal" help:"real-valued actions that are normal within their bounds, as in {wind: {mean: 0, sd: 0.2}}"`
	Uniform       bool               `yaml:"uniform" help:"the actions not named here are uniform, whatever the system declares"`

	Method        string `yaml:"method" oneof:"importance monte-carlo" help:"how episodes are drawn"`
	Episodes      int64  `yaml:"episodes" min:"1" max:"1e9" help:"the episodes that the estimate rests on"`
	Rounds        int    `yaml:"rounds" min:"1" max:"1000" help:"the most rounds that adapt the proposal beforehand"`
	RoundEpisodes int    `yaml:"round_episodes" min:"100" max:"20000" help:"the episodes in each of those rounds"`
}

// Normal is a normal distribution before it is cut off at a field's bounds.
type Normal struct {
	Mean float64 `yaml:"mean" min:"-1e30" max:"1e30" help:"its centre"`
	SD   float64 `yaml:"sd" above:"0" max:"1e30" help:"its standard deviation"`
}

// DefaultConfig states no disturbances.
func DefaultConfig() Config {
	return Config{Method: Importance, Episodes: 10_000, Rounds: 20, RoundEpisodes: 1000}
}
