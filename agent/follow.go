package agent

// Follower is an [Agent] that lowers a margin, and so can take [Turns] among several.
type Follower interface {
	Agent
	// Follow is called between episodes with one of the objective's Margins. The agent forgets what
	// it measured by the one before.
	Follow(margin int) error
}

// Follow implements [Follower].
func (a *Auto) Follow(margin int) error {
	if err := a.keep(); err != nil || !a.objective.follow(margin) {
		return err
	}
	a.planning.adapt(false)
	a.fuzzer.forgetMargin()
	a.thrift.hunter.forgetMargin()
	// The policies that these records were of have changed.
	a.Records, a.Falsifier.Behind = [len(a.Records)]record{}, false
	for i := range a.Lanes {
		a.Lanes[i].Begun = false
	}
	return a.futures.Adapt(false)
}

// Follow implements [Follower].
func (f *Fuzzer) Follow(margin int) error {
	if f.objective.follow(margin) {
		f.forgetMargin()
	}
	return nil
}

func (f *Fuzzer) forgetMargin() {
	f.Corpus.NearMisses = nil
	for i := range f.Lanes {
		f.Lanes[i].Attempt.Margin = noMargin
	}
}

func (h *hunter) forgetMargin() { h.Near, h.Finished, h.Record = 0, 0, record{} }

// Follow is as a [Follower]'s.
func (s *Starter) Follow(margin int) {
	if s == nil || s.Memory == nil || !s.objective.follow(margin) {
		return
	}
	s.Memory.Corpus.NearMisses = nil
	for i := range s.Memory.Lanes {
		s.Memory.Lanes[i].Attempt.Margin = noMargin
	}
}

// Follow implements [Follower].
func (d *DFP) Follow(margin int) error { return readapt(d, d.objective.follow(margin)) }

// Follow implements [Follower].
func (d *DQN) Follow(margin int) error {
	return readapt(d, d.objective.follow(margin) && d.config.MarginWeight > 0)
}

// Follow implements [Follower].
func (p *PPO) Follow(margin int) error {
	return readapt(p, p.objective.follow(margin) && p.config.MarginWeight > 0)
}

// Follow implements [Follower].
func (c *CEM) Follow(margin int) error {
	return readapt(c, c.objective.follow(margin) && c.marginWeight > 0)
}

// Follow implements [Follower].
func (m *MCTS) Follow(margin int) error {
	return readapt(m, m.objective.follow(margin) && m.marginWeight > 0)
}

func readapt(tester Adapter, outdated bool) error {
	if !outdated {
		return nil
	}
	return tester.Adapt(false)
}
