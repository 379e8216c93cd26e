package env

// Axes gives the ranges of the numbers that describe an action: the box, or the features,
// which have no names. Finite actions without features have none.
func (a *Actions) Axes() []Field {
	if len(a.Features) == 0 {
		return a.Box
	}
	axes := make([]Field, len(a.Features[0]))
	for i, value := range a.Features[0] {
		axes[i].Min, axes[i].Max = value, value
		for _, features := range a.Features {
			axes[i].Min, axes[i].Max = min(axes[i].Min, features[i]), max(axes[i].Max, features[i])
		}
	}
	return axes
}

// Coordinates views an action's place on the [Actions.Axes].
func (a *Actions) Coordinates(action Action) []float64 {
	if len(a.Features) > 0 {
		return a.Features[action.Index]
	}
	return action.Vector
}
