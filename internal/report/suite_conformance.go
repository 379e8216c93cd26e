package report

import "github.com/gauntlet/gauntlet/model/mealy"

func viewConformance(p *suitePage, r *mealy.Result) any {
	p.Subject = "a suite from a Mealy machine"
	p.Headline = count(len(p.entries), "conformance test") + " by the method " + string(r.Method)
	p.say("%s", r.Promise())
	p.keepSize(
		figure{whole(r.States), "states", count(r.Transitions, "transition")},
		figure{whole(r.Inputs), "inputs", count(r.Outputs, "output")})
	return nil
}
