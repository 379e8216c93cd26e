package stl

import "slices"

// series is a condition's robustness at each sample that its clause still keeps.
type series struct {
	*term
	left, right *series
	// values before settled are final. The others are upper bounds.
	values  []float64
	settled int
	// queue, holds and reach are scratch.
	queue        []candidate
	holds, reach []float64
}

// candidate is a sample that may yet be the greatest of a window.
type candidate struct{ time, value float64 }

// update works out the unsettled values anew, from operands that are up to date.
func (s *series) update(times []float64, ended bool) {
	first, ready := s.settled, len(times)
	s.values = resized(s.values, len(times))
	if s.operator.isComparison() {
		s.settled = ready
		return
	}
	if ready = s.right.settled; s.left != nil {
		ready = min(ready, s.left.settled)
	}
	if first == len(times) {
		return
	}
	out, times, right := s.values[first:], times[first:], s.right.values[first:]
	switch s.operator {
	case and, or:
		combine(s.operator, out, s.left.values[first:], right)
		s.settled = ready
		return
	case always, release:
		s.slide(out, right, times, -1, s.from, s.to)
	case eventually, until:
		// A window that the trace has not filled may yet hold anything.
		filled := s.filled(times, ended)
		s.slide(out[:filled], right, times, 1, s.from, s.to)
		for i := filled; i < len(out); i++ {
			out[i] = infinity
		}
	}
	if s.left != nil {
		s.restrict(out, s.left.values[first:], right, times)
	}
	for ready > first && s.settled < ready && times[s.settled-first]+s.to <= times[ready-1-first] {
		s.settled++
	}
}

// filled counts the samples whose windows can take no more.
func (s *series) filled(times []float64, ended bool) (count int) {
	if ended && s.to == infinity {
		return len(times)
	}
	for last := times[len(times)-1]; count < len(times) && times[count]+s.to <= last; {
		count++
	}
	return count
}

// slide writes the greatest (sign 1) or least (sign -1) of in over each sample's window, or
// infinity if that is empty. The queue has the candidates, best first.
func (s *series) slide(out, in, times []float64, sign, from, to float64) {
	s.queue = resized(s.queue, len(in))
	queue, head, tail, next := s.queue, 0, 0, 0
	for i := range out {
		for end := times[i] + to; next < len(in) && times[next] <= end; next++ {
			value := sign * in[next]
			for tail > head && queue[tail-1].value <= value {
				tail--
			}
			queue[tail] = candidate{times[next], value}
			tail++
		}
		for begin := times[i] + from; head < tail && queue[head].time < begin; {
			head++
		}
		if out[i] = infinity; head < tail {
			out[i] = sign * queue[head].value
		}
	}
}

// restrict turns eventually into until, and always into release. A bounded until is the least
// of three: eventually in its window, the left side before the window, and the unbounded
// until from the window's first sample. Release is the same upside down.
func (s *series) restrict(out, left, right, times []float64) {
	s.reach, s.holds = resized(s.reach, len(out)+1), resized(s.holds, len(out))
	s.reach[len(out)] = infinity
	for i := range slices.Backward(out) {
		if s.operator == until {
			s.reach[i] = max(right[i], min(left[i], s.reach[i+1]))
		} else {
			s.reach[i] = min(right[i], max(left[i], s.reach[i+1]))
		}
	}
	join, sign := and, -1.0
	if s.operator == release {
		join, sign = or, 1
	}
	if s.from > 0 {
		s.slide(s.holds, left, times, sign, 0, s.from-1)
		combine(join, out, out, s.holds)
	}
	first := 0
	for i := range out {
		for first < len(out) && times[first] < times[i]+s.from {
			first++
		}
		if s.holds[i] = s.reach[first]; first < len(out) && times[first] > times[i]+s.to {
			s.holds[i] = infinity
		}
	}
	combine(join, out, out, s.holds)
}
