package vacuum

import (
	"strings"

	"github.com/gauntlet/gauntlet/env"
)

// Legend explains the symbols of [Config.Draw].
func (c *Config) Legend() string {
	return "R robot   M mark   # stairwell   O obstacle   X failure; north is up"
}

// Draw pictures a state of the game as lines of text. The action is the one that led
// to it, or nil after a reset.
func (c *Config) Draw(state *env.State, action *env.Action) string {
	s := sceneOf(state.Observation, 1, 1)
	if action != nil {
		s.Mark = c.tile(action.Index)
	}
	var picture strings.Builder
	for y := c.Height - 1; y >= 0; y-- {
		for x := range c.Width {
			symbol := " ."
			switch t := (tile{int32(x), int32(y)}); {
			case t == s.Robot && len(state.Failures) > 0:
				symbol = " X"
			case t == s.Robot:
				symbol = " R"
			case t == s.Mark:
				symbol = " M"
			case t == c.obstacle():
				symbol = " O"
			case s.Stairs.holds(t):
				symbol = " #"
			}
			picture.WriteString(symbol)
		}
		picture.WriteByte('\n')
	}
	return picture.String()
}
