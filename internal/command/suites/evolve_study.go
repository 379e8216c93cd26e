package suites

import (
	"github.com/gauntlet/gauntlet/internal/stats"
	"github.com/gauntlet/gauntlet/suite/evolve"
)

// evolutionClaims are Reichstaller's (2020).
var evolutionClaims = []evolve.Claim{
	{Method: evolve.Phases, Says: "matches", Against: evolve.Plain},
	{Method: evolve.PenguinPhases, Says: "matches", Against: evolve.Penguin},
	{Method: evolve.Penguin, Says: "beats", Against: evolve.Plain},
	{Method: evolve.PenguinPhases, Says: "beats", Against: evolve.Phases},
}

func studyOf(outcomes map[evolution]*evolve.Outcome, seeds int) *evolve.Study {
	study := &evolve.Study{Seeds: seeds, Claims: []evolve.Claim{}}
	for _, aggregation := range evolve.Aggregations {
		standings := map[evolve.Method]evolve.Standing{}
		for _, method := range evolve.Methods {
			standing := evolve.Standing{Method: method, Aggregation: aggregation}
			var curves [][]int
			for seed := range seeds {
				outcome := outcomes[evolution{method, aggregation, seed}]
				standing.BySeed = append(standing.BySeed, float64(aggregation.Of(outcome.Score)))
				standing.Evaluations += float64(outcome.Evaluations) / float64(seeds)
				curves = append(curves, outcome.Curve)
			}
			standing.Score, standing.Curve = evolve.Estimate(stats.IQM(standing.BySeed)), meanCurve(curves)
			standings[method], study.Standings = standing, append(study.Standings, standing)
		}
		for _, claim := range evolutionClaims {
			a, b := standings[claim.Method], standings[claim.Against]
			if ratio := stats.Ratio(a.BySeed, b.BySeed); ratio != nil {
				claim.Aggregation, claim.ScoreRatio, claim.EvaluationsRatio = aggregation, evolve.Estimate(*ratio), a.Evaluations/b.Evaluations
				claim.Verdict = verdictOnClaim(claim, seeds)
				study.Claims = append(study.Claims, claim)
			}
		}
	}
	return study
}

// meanCurve goes as far as all curves do.
func meanCurve(curves [][]int) []float64 {
	mean := make([]float64, len(curves[0]))
	for _, curve := range curves {
		mean = mean[:min(len(mean), len(curve))]
		for i := range mean {
			mean[i] += float64(curve[i]) / float64(len(curves))
		}
	}
	return mean
}

func verdictOnClaim(claim evolve.Claim, seeds int) string {
	// A score matches another if it is at most 2% lower. Intervals from very few seeds mean nothing.
	const matching, fewestSeeds = 0.98, 5
	bar := 1.0
	if claim.Says == "matches" {
		bar = matching
	}
	switch {
	case seeds < fewestSeeds:
	case claim.ScoreRatio.Low > bar:
		return "confirmed"
	case claim.ScoreRatio.High <= bar:
		return "refuted"
	}
	return "undecided"
}
