package estimate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/stats"
)

const (
	// eliteShare is the share of a round's episodes that the next is fitted to.
	eliteShare = 0.15
	// A cluster needs clusterSize episodes on average.
	mostClusters, mostSlidingClusters, clusterSize = 5, 2, 8
	// mostKinds bounds the kinds of failure with tilts of their own, and so the cost of a step.
	mostKinds = 8
	// mostWays bounds the rounds, and how thinly the estimate's episodes are spread.
	mostWays = 32
	// Adaptation ends after so many rounds that met enough failures of even weight, or that got no closer to one.
	settledRounds, stalledRounds = 3, 4
)

// adapt finds a proposal for each way to fail, and blends them. So margins are never compared
// with each other, and a way that is near at first cannot hide a likelier one.
func (s *sampler) adapt(ctx context.Context, result *Result) (*proposal, error) {
	ways := waysToFail(s.game.Spec())
	if len(ways) > mostWays {
		result.Notes = append(result.Notes, fmt.Sprintf("Only the first %d of %d margins were followed.", mostWays, len(ways)))
		ways = ways[:mostWays]
	}
	var proposals []*proposal
	for _, s.way = range ways {
		p, err := s.adaptToWay(ctx, result)
		if err != nil {
			return nil, err
		}
		proposals = append(proposals, p)
	}
	return s.grid.blend(proposals), nil
}

// adaptToWay is the multilevel cross-entropy method. Each round fits tilts to the episodes
// with the lowest margins, and to those of each kind of failure. The last round tries the
// tilts, and settles their shares.
func (s *sampler) adaptToWay(ctx context.Context, result *Result) (*proposal, error) {
	var led []tilt
	if s.Lead != nil {
		led = s.grid.led()
	}
	p, random := s.grid.mixture(led...), env.NewRandom(s.Seed, "clusters")
	level, settled, stalled, longest := math.Inf(1), 0, 0, int64(0)
	for round := 1; ; round++ {
		traces, err := s.play(ctx, p, env.Training, s.RoundEpisodes, &result.Adaptation)
		if err != nil {
			return nil, err
		}
		s.report(result, 0)
		groups := failuresByKind(traces, len(s.game.Spec().Failures))
		wanted := int(eliteShare * float64(len(traces)))
		elite, reached := closest(traces, wanted, level)
		var failures stats.Weighted
		for i := range traces {
			longest = max(longest, traces[i].steps)
			if hits := traces[i].hits; len(hits) > 0 {
				failures.Add(hits[0].weight)
			}
		}
		failing := int(failures.Count)
		if reached < level || failing >= wanted {
			level, stalled = reached, 0
		} else {
			stalled++
		}
		if failures.Effective() >= float64(wanted)/4 {
			settled++
		}
		result.Rounds = append(result.Rounds, newRound(s.way.name, reached, failing))
		if round == s.Rounds || settled == settledRounds || stalled > stalledRounds {
			p.balance(groups)
			return p, nil
		}
		tilts := append(slices.Clone(led), s.grid.broad())
		if len(elite) > failing {
			groups = append(groups, elite)
		}
		for _, group := range groups {
			tilts = append(tilts, s.grid.fitClusters(group, p.shares, mostClusters, random.Rand)...)
			tilts = append(tilts, s.grid.sliding(longest).fitClusters(group, p.shares, mostSlidingClusters, random.Rand)...)
		}
		p = s.grid.mixture(tilts...)
	}
}

// failuresByKind keeps the rarest kinds if there are too many, since the others need less help.
func failuresByKind(traces []trace, kinds int) [][]*trace {
	groups := make([][]*trace, kinds)
	for i := range traces {
		for _, hit := range traces[i].hits {
			groups[hit.kind] = append(groups[hit.kind], &traces[i])
		}
	}
	groups = slices.DeleteFunc(groups, func(g []*trace) bool { return len(g) == 0 })
	slices.SortStableFunc(groups, func(a, b []*trace) int { return cmp.Compare(len(a), len(b)) })
	return groups[:min(len(groups), mostKinds)]
}

// closest returns about the wanted number of episodes with the lowest margins, and the highest
// of those. It goes below the last level if it can, where a margin in whole steps would stick.
func closest(traces []trace, wanted int, last float64) (elite []*trace, level float64) {
	for i := range traces {
		if !math.IsInf(traces[i].closest, 1) {
			elite = append(elite, &traces[i])
		}
	}
	if len(elite) == 0 {
		return nil, last
	}
	slices.SortStableFunc(elite, func(a, b *trace) int { return cmp.Compare(a.closest, b.closest) })
	at := min(wanted, len(elite)) - 1
	if ceiling := min(last, elite[len(elite)-1].closest); elite[0].closest < ceiling {
		for elite[at].closest >= ceiling {
			at--
		}
	}
	level = elite[at].closest
	return slices.DeleteFunc(elite, func(t *trace) bool { return t.closest > level }), level
}

// balance moves the shares to where the failures that the proposal has just drawn would have had
// the least relative variance, summed over the kinds. Every tilt keeps some share.
func (p *proposal) balance(groups [][]*trace) {
	const passes, kept = 30, 0.3
	if len(groups) == 0 {
		// Nothing speaks for any tilt, and nominal episodes give the tightest bound.
		for i := range p.shares {
			p.shares[i] /= 2
		}
		p.shares[0] += 0.5
		return
	}
	shares, gains := slices.Clone(p.shares), make([]float64, len(p.shares))
	for range passes {
		clear(gains)
		for _, group := range groups {
			p.addGains(gains, shares, group)
		}
		total := 0.0
		for i := range gains {
			gains[i] = shares[i] * math.Sqrt(gains[i])
			total += gains[i]
		}
		if !(total > 0) || math.IsInf(total, 1) {
			break
		}
		for i := range shares {
			shares[i] = kept*p.shares[i] + (1-kept)*gains[i]/total
		}
	}
	for i := range shares {
		p.shares[i] = (1 - defensive) * shares[i]
	}
	p.shares[0] += defensive
}

// addGains adds how fast the group's relative variance falls with each share.
func (p *proposal) addGains(gains, shares []float64, group []*trace) {
	sum := 0.0
	for _, t := range group {
		sum += math.Exp(logWeight(p.shares, t.logRatios))
	}
	for _, t := range group {
		common := logWeight(p.shares, t.logRatios) + 2*(logWeight(shares, t.logRatios)-math.Log(sum))
		for i, logRatio := range t.logRatios {
			gains[i] += math.Exp(common + logRatio)
		}
	}
}
