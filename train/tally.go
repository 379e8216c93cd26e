package train

import (
	"crypto/sha256"
	"encoding/binary"
	"math"

	"github.com/gauntlet/gauntlet/agent"
	"github.com/gauntlet/gauntlet/env"
)

// Tally counts what a run has done.
type Tally struct {
	Steps int64 `json:"steps"`
	// Episodes counts starts, which are resets unless Restored.
	Episodes         int64 `json:"episodes"`
	FailedEpisodes   int64 `json:"failed_episodes"`
	LostEpisodes     int64 `json:"lost_episodes"`
	Failures         int64 `json:"failures"`
	DistinctFailures int64 `json:"distinct_failures"`
	// Sought failures are those of the kinds that the objective seeks.
	Sought         int64 `json:"sought_failures"`
	DistinctSought int64 `json:"distinct_sought_failures"`
	// Abandoned episodes and Restored snapshots each cost one of the Steps.
	Abandoned int64 `json:"abandoned_episodes"`
	Restored  int64 `json:"restored_episodes"`
	// RefusedStarts were impossible, and others took their place.
	RefusedStarts int64 `json:"refused_starts,omitempty"`
	// Risk sums over all failures, and DistinctRisk over distinct ones.
	Risk         float64 `json:"risk"`
	DistinctRisk float64 `json:"distinct_risk"`
	Reward       float64 `json:"reward"`
	// These count from 1, and are nil until something fails.
	FirstFailureStep    *int64 `json:"first_failure_step"`
	FirstFailureEpisode *int64 `json:"first_failure_episode"`
}

// FailureRate is the share of episodes that failed, lost ones aside, with its 95%
// Wilson interval.
func (t Tally) FailureRate() (rate, low, high float64) {
	const z = 1.959964
	n := float64(max(t.Episodes-t.LostEpisodes, t.FailedEpisodes))
	if n == 0 {
		return 0, 0, 1
	}
	rate = float64(t.FailedEpisodes) / n
	centre, spread := rate+z*z/(2*n), z*math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n))
	return rate, max(0, (centre-spread)/(1+z*z/n)), min(1, (centre+spread)/(1+z*z/n))
}

// identify gives equal failures, and in practice only those, the same number. Keeping
// that in place of the signature bounds the memory that each takes.
func identify(spec *env.Spec, failure env.Failure) uint64 {
	sum := sha256.Sum256([]byte(spec.Failures[failure.Kind].Name + "\x00" + failure.Signature))
	return binary.BigEndian.Uint64(sum[:])
}

// Metrics is one point on a run's learning curve. It holds no time, so that equal
// runs record equal data.
type Metrics struct {
	Tally
	Epsilon float64
	Updates int64
	// Loss and EpisodeReward are means since the point before, or NaN if there was
	// no update or no finished episode.
	Loss, EpisodeReward float64
}

// interval gathers what happened since the latest [Metrics].
type interval struct {
	Since    agent.Progress
	Episodes int64
	Reward   float64
}

func (i interval) metrics(tally Tally, now agent.Progress) Metrics {
	return Metrics{
		Tally: tally, Epsilon: now.Epsilon, Updates: now.Updates,
		Loss:          (now.TotalLoss - i.Since.TotalLoss) / float64(now.Updates-i.Since.Updates),
		EpisodeReward: i.Reward / float64(i.Episodes),
	}
}
