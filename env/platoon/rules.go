package platoon

import "slices"

type utility int

const (
	low utility = iota
	medium
	high
)

// The temporal scopes, as the states of the usage automaton between their two events.
var (
	fromAskingToAnswer    = []usage{asking}
	fromJoiningToQuitting = []usage{member, wishing}
	fromWishToQuitting    = []usage{wishing}
)

// view is the road as the oracle reads it. It shares no decision with the controller.
type view struct {
	*road
	capacity int
}

// rule reads "when scope if guard then the utility of verb is utility". A guard is about a
// subject v and a partner p, whom most ignore.
type rule struct {
	name    string
	scope   []usage
	guard   func(r view, v, p int) bool
	verb    verb
	utility utility
}

var rules = [...]rule{
	{"create", fromAskingToAnswer, view.mayFound, create, medium},
	{"join", fromAskingToAnswer, view.mayJoin, join, medium},
	{"pass the lead", fromJoiningToQuitting, view.mayRelieve, passLead, high},
	{"take the lead", fromJoiningToQuitting, func(r view, v, _ int) bool { return r.fresherThanLeader(v) }, takeLead, medium},
	{"quit at the destination", fromJoiningToQuitting, func(r view, v, _ int) bool { return r.follows(v) && r.Vehicles[v].near() }, quit, high},
	{"quit to refill", fromJoiningToQuitting, func(r view, v, _ int) bool { return r.follows(v) && r.drained(v) }, quit, high},
	{"quit on a wish", fromWishToQuitting, func(view, int, int) bool { return true }, quit, low},
	{"dissolve", fromJoiningToQuitting, func(r view, v, _ int) bool { return r.leads(v) && (r.size(v) == 1 || r.Vehicles[v].near()) }, dissolve, high},
}

func (r view) drained(v int) bool { return r.Vehicles[v].battery() < refillBattery }

func (r view) fresherThanLeader(v int) bool {
	return r.follows(v) && r.Vehicles[v].battery() > r.Vehicles[r.Vehicles[v].Leader].battery()
}

func (r view) mayFound(v, p int) bool {
	return p != v && r.Vehicles[p].Usage == asking && r.Vehicles[v].fit() && r.Vehicles[p].fit()
}

func (r view) mayJoin(v, p int) bool {
	return r.Vehicles[v].fit() && r.leads(p) && r.size(p) < r.capacity
}

func (r view) mayRelieve(v, p int) bool {
	return r.Vehicles[v].battery() < tiredBattery && int(r.Vehicles[p].Leader) == v && r.fresherThanLeader(p)
}

// withSomeone reports whether a guard holds for v with any partner.
func (r view) withSomeone(guard func(r view, v, p int) bool, v int) bool {
	for p := range r.Vehicles {
		if guard(r, v, p) {
			return true
		}
	}
	return false
}

func (u *rule) inScope(r view, v int) bool { return slices.Contains(u.scope, r.Vehicles[v].Usage) }

func (u *rule) justifies(r view, o operation) bool {
	return u.verb == o.verb && u.inScope(r, o.subject) && u.guard(r, o.subject, o.partner)
}

func (u *rule) eligible(r view) bool {
	for v := range r.Vehicles {
		if u.inScope(r, v) && r.withSomeone(u.guard, v) {
			return true
		}
	}
	return false
}
