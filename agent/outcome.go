package agent

import (
	"math"

	"github.com/gauntlet/gauntlet/policy"
)

// outcome is what a stretch of an episode came to, for testers that judge stretches whole.
type outcome struct{ Reward, LowestMargin float64 }

var noOutcome = outcome{LowestMargin: math.Inf(1)}

// then joins two stretches.
func (o outcome) then(next outcome) outcome {
	return outcome{o.Reward + next.Reward, min(o.LowestMargin, next.LowestMargin)}
}

// judge scores outcomes.
type judge struct {
	objective    *Objective
	marginWeight float64
	// margins has seen the lowest margin of each episode, and gives their spread.
	margins *policy.Normalizer
}

func newJudge(setup Setup, marginWeight float64) judge {
	return judge{objective: setup.objective(), marginWeight: marginWeight, margins: policy.NewNormalizer(1)}
}

func (j *judge) outcomeOf(step *Step, novelty float64) outcome {
	o := outcome{Reward: j.objective.Gain(step, novelty) - j.objective.Penalty(step)}
	if j.objective.Margin >= 0 {
		o.LowestMargin = step.To.Measurements[j.objective.Margin]
	}
	return o
}

func (j *judge) observe(episode outcome) { j.margins.Observe([]float32{float32(episode.LowestMargin)}) }

func (j *judge) score(o outcome) float64 {
	return o.Reward - j.marginWeight*float64(j.margins.Scale[0])*o.LowestMargin
}

func (j *judge) forget() { *j.margins = *policy.NewNormalizer(1) }
