package cell

import "slices"

type workpiece struct {
	task uint8
	at   agent
	done steps
	// role is the place in the task's chain of the role that holds it.
	role int32
}

// shift is one step's work. Each agent handles one workpiece at most, and in the whole
// plant one step of a task is applied at most.
type shift struct {
	busy     set
	applied  bool
	finished bool
}

// flow moves every workpiece on as the installed roles say, the oldest first, and
// begins a new one if there are fewer than limit.
func (w *world) flow(limit int) (work shift) {
	if w.pause > 0 {
		if work.busy = w.halted; w.pause == 1 {
			w.halted = 0
		}
		w.pause--
	}
	for i := 0; i < len(w.pieces); i++ {
		piece := &w.pieces[i]
		if w.advance(piece, &work) && piece.done == firstSteps(len(w.tasks[piece.task].steps)) {
			task := piece.task
			w.pieces, work.finished = slices.Delete(w.pieces, i, i+1), true
			w.retire(task)
			i--
		}
	}
	// Orders go before the standing task.
	for t := len(w.tasks) - 1; t >= 0 && !work.applied && len(w.pieces) < limit; t-- {
		if first := start(w.roles[t]); first >= 0 && (t == 0 || w.unstarted[t] > 0) {
			w.begin(workpiece{task: uint8(t), at: w.roles[t][first].agent, role: int32(first)}, &work)
		}
	}
	return work
}

func (w *world) begin(piece workpiece, work *shift) {
	if w.advance(&piece, work) {
		if w.pieces = append(w.pieces, piece); piece.task > 0 {
			w.unstarted[piece.task]--
		}
	}
}

// advance applies a workpiece's next step or hands it on, if that is physically possible.
func (w *world) advance(piece *workpiece, work *shift) bool {
	if work.busy.has(piece.at) {
		return false
	}
	chain := w.roles[piece.task]
	held := &chain[piece.role]
	if due := held.applies &^ piece.done; due != 0 {
		if work.applied || !w.offers[piece.task][due.first()].has(piece.at) {
			return false
		}
		w.dispense(&w.tasks[piece.task].steps[due.first()], piece.at)
		piece.done |= 1 << due.first()
		work.busy, work.applied = work.busy|only(piece.at), true
		return true
	}
	next, carrier := successor(chain, int(piece.role)), held
	if next >= 0 && w.isRobot(piece.at) {
		carrier = &chain[next]
	}
	if next < 0 || !w.carries(carrier) {
		return false
	}
	work.busy |= only(piece.at)
	piece.at, piece.role = held.receiver, int32(next)
	return true
}

func (w *world) dispense(step *step, robot agent) {
	if step.amount == 0 {
		return
	}
	for _, t := range step.tools {
		if w.tools[t].robot == robot {
			w.stock[t] -= step.amount
		}
	}
	w.updateOffers()
}

// retire drops the roles of an order whose last workpiece is finished.
func (w *world) retire(task uint8) {
	if task > 0 && w.unstarted[task] == 0 && !slices.ContainsFunc(w.pieces, func(p workpiece) bool { return p.task == task }) {
		w.ordered[task], w.roles[task], w.changed = false, w.roles[task][:0], true
	}
}

// adopt gives each workpiece to a new role of its agent that fits how far it has come.
// The others are scrapped, to be made again.
func (w *world) adopt() (scrapped bool) {
	kept := w.pieces[:0]
	for _, piece := range w.pieces {
		piece.role = int32(slices.IndexFunc(w.roles[piece.task], func(r role) bool {
			return r.agent == piece.at && r.before&^piece.done == 0 && piece.done&^r.after == 0
		}))
		if piece.role >= 0 {
			kept = append(kept, piece)
		} else if scrapped = true; piece.task > 0 {
			w.unstarted[piece.task]++
		}
	}
	w.pieces = kept
	return scrapped
}
