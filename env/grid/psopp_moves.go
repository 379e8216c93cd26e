package grid

import "slices"

// Each move reports whether it was possible, and keeps a valid position valid. None may
// rely on validity, though: an earlier move's bug may have ended it.

// targets holds the part that a guide has each plant in.
type targets = [maxPlants]int16

// find returns a part that suits, searching from a random one, or -1.
func (p *psopp) find(at *position, suits func(i int) bool) int {
	count := len(at.parts)
	for tried, i := 0, p.chance.IntN(count); tried < count; tried, i = tried+1, i+1 {
		if i == count {
			i = 0
		}
		if suits(i) {
			return i
		}
	}
	return -1
}

func (p *psopp) splittable(at *position) int {
	if len(at.parts) >= p.limits.maxCount {
		return -1
	}
	return p.find(at, func(i int) bool { return at.size(i) >= 2*p.limits.minSize })
}

// takeOut removes two parts and returns their members.
func (p *psopp) takeOut(at *position, i, j int) (a, b []plant) {
	p.first, p.second = append(p.first[:0], at.members(i)...), append(p.second[:0], at.members(j)...)
	at.removeBoth(i, j)
	return p.first, p.second
}

// cut removes a part and returns its first members and the rest.
func (p *psopp) cut(at *position, i, count int) (a, b []plant) {
	p.first = append(p.first[:0], at.members(i)...)
	at.remove(i)
	return p.first[:count], p.first[count:]
}

func (p *psopp) splitAtRandom(at *position) bool {
	i := p.splittable(at)
	if i < 0 {
		return false
	}
	count := between(p.limits.minSize, at.size(i)/2, p.chance.Rand)
	shuffleFirst(at.members(i), count, p.chance.Rand)
	a, b := p.cut(at, i, count)
	if p.bugs.splitOverwrites && p.bugs.extreme(a, b) {
		b[0] = a[0]
	}
	at.add(a)
	at.add(b)
	p.covered |= 1 << randomSplit
	return true
}

func (p *psopp) joinAtRandom(at *position) bool {
	if len(at.parts) <= p.limits.minCount {
		return false
	}
	i := p.chance.IntN(len(at.parts))
	j := p.find(at, func(j int) bool { return j != i && at.size(i)+at.size(j) <= p.limits.maxSize })
	if j < 0 {
		return false
	}
	a, b := p.takeOut(at, i, j)
	at.add(append(a, b...))
	if p.bugs.joinKeepsInput && p.bugs.extreme(a, b) {
		at.add(b)
	}
	p.covered |= 1 << randomJoin
	return true
}

// exchangeAtRandom has two parts trade a few members, not always equally many.
func (p *psopp) exchangeAtRandom(at *position) bool {
	const most = 8
	count := len(at.parts)
	if count < 2 {
		return false
	}
	i := p.chance.IntN(count)
	a, b := p.takeOut(at, i, (i+1+p.chance.IntN(count-1))%count)
	given := between(1, min(most, len(a), len(b)), p.chance.Rand)
	mayLose := max(0, min(given, len(a)-p.limits.minSize, p.limits.maxSize-len(b)))
	returned := given - p.chance.IntN(mayLose+1)
	shuffleFirst(a, given, p.chance.Rand)
	shuffleFirst(b, returned, p.chance.Rand)
	b = append(b, a[:given]...)
	copy(a[given-returned:], b[:returned])
	at.add(a[given-returned:])
	at.add(b[returned:])
	p.covered |= 1 << randomExchange
	return true
}

// gather brings the members that belong in one target part to the front, and counts them.
func gather(members []plant, target *targets, wanted int16) (count int) {
	for i, member := range members {
		if target[member] == wanted {
			members[i], members[count] = members[count], member
			count++
		}
	}
	return count
}

// anyTarget is the target part of a random member.
func (p *psopp) anyTarget(members []plant, target *targets) int16 {
	return target[members[p.chance.IntN(len(members))]]
}

// overlapping finds a part other than i, of at most a size, with a member of one target part.
func (p *psopp) overlapping(at *position, i, size int, target *targets, wanted int16) int {
	return p.find(at, func(j int) bool {
		return j != i && at.size(j) <= size && slices.ContainsFunc(at.members(j), func(member plant) bool { return target[member] == wanted })
	})
}

// splitTowards separates members that the target keeps apart.
func (p *psopp) splitTowards(at *position, target *targets) bool {
	i := p.splittable(at)
	if i < 0 {
		return false
	}
	together := gather(at.members(i), target, p.anyTarget(at.members(i), target))
	if together == at.size(i) {
		return false
	}
	a, b := p.cut(at, i, min(max(together, p.limits.minSize), at.size(i)-p.limits.minSize))
	if at.add(a); !p.bugs.splitLosesPart || !p.bugs.extreme(a, b) {
		at.add(b)
	}
	p.covered |= 1 << approachSplit
	return true
}

// joinTowards merges two parts that overlap one target part.
func (p *psopp) joinTowards(at *position, target *targets) bool {
	if len(at.parts) <= p.limits.minCount {
		return false
	}
	i := p.chance.IntN(len(at.parts))
	j := p.overlapping(at, i, p.limits.maxSize-at.size(i), target, p.anyTarget(at.members(i), target))
	if j < 0 {
		return false
	}
	a, b := p.takeOut(at, i, j)
	if p.bugs.joinLosesPlant && p.bugs.extreme(a, b) {
		b = b[1:]
	}
	at.add(append(a, b...))
	p.covered |= 1 << approachJoin
	return true
}

// exchangeTowards swaps a part's misplaced members for some that belong in it.
func (p *psopp) exchangeTowards(at *position, target *targets) bool {
	var wanted int16
	var placed int
	i := p.find(at, func(i int) bool {
		members := at.members(i)
		wanted = target[members[len(members)/2]]
		placed = gather(members, target, wanted)
		return placed < len(members)
	})
	if i < 0 {
		return false
	}
	j := p.overlapping(at, i, maxPlants, target, wanted)
	if j < 0 {
		return false
	}
	a, b := p.takeOut(at, i, j)
	for k := range min(len(a)-placed, gather(b, target, wanted)) {
		a[placed+k], b[k] = b[k], a[placed+k]
	}
	doubles := p.bugs.exchangeDoubles || p.bugs.fixedExchangeDoubles && p.limits.minCount == p.limits.maxCount
	if doubles && p.bugs.extreme(a, b) {
		b = append(b, a[placed])
	}
	at.add(a)
	at.add(b)
	p.covered |= 1 << approachExchange
	return true
}
