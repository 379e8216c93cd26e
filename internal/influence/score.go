package influence

// Errors are mean absolute errors on held-out examples.
type Errors struct {
	Kind           string  `json:"kind"`
	Examples       int     `json:"held_out"`
	Learned        float64 `json:"learned"`
	Constant       float64 `json:"constant"`
	PresentWeather float64 `json:"present_weather"`
	RecentVariance float64 `json:"recent_variance"`
}

// BestHeuristic is the least of the three heuristics' errors.
func (e Errors) BestHeuristic() float64 { return min(e.Constant, e.PresentWeather, e.RecentVariance) }

func (e *Errors) columns() [4]*float64 {
	return [...]*float64{&e.Learned, &e.Constant, &e.PresentWeather, &e.RecentVariance}
}

// Score judges a function that was learned from the logs, beside the heuristics fitted to the same examples.
func Score(f *Function, logs *Logs) (all Errors, byKind []Errors) {
	all = Errors{Kind: "all", Examples: total(logs.heldOut)}
	for kind, name := range logs.Kinds {
		training, heldOut := logs.training[kind], logs.heldOut[kind]
		own := Errors{Kind: name, Examples: len(heldOut)}
		for i, predict := range [...]predictor{
			func(weather *[inputs]float32) float32 { return f.predict(weather)[kind] },
			heuristic(constant).fit(training), heuristic(presentWeather).fit(training), heuristic(recentVariance).fit(training),
		} {
			sum := absoluteError(predict, heldOut)
			*own.columns()[i] = sum / float64(own.Examples)
			*all.columns()[i] += sum / float64(all.Examples)
		}
		byKind = append(byKind, own)
	}
	return all, byKind
}
