package replay

// Window queues the latest steps of one episode until enough of their future is
// known to learn from them. Its fields are exported only to be saved.
type Window struct {
	Width, First, Len int
	Rows              []float32
}

// NewWindows returns one window for each lane, holding up to steps rows of width numbers.
func NewWindows(lanes, steps, width int) []Window {
	windows := make([]Window, lanes)
	for i := range windows {
		windows[i] = Window{Width: width, Rows: make([]float32, steps*width)}
	}
	return windows
}

// Full reports whether the oldest step has all the future that the window holds.
func (w *Window) Full() bool { return w.Len*w.Width == len(w.Rows) }

// Row views the step that came i after the oldest.
func (w *Window) Row(i int) []float32 {
	offset := w.First + i*w.Width
	if offset >= len(w.Rows) {
		offset -= len(w.Rows)
	}
	return w.Rows[offset:][:w.Width]
}

// Push returns a new row to fill. The window must not be full.
func (w *Window) Push() []float32 {
	w.Len++
	return w.Row(w.Len - 1)
}

// Pop drops the oldest step.
func (w *Window) Pop() {
	w.First, w.Len = (w.First+w.Width)%len(w.Rows), w.Len-1
}

// Clear drops every step.
func (w *Window) Clear() { w.Len = 0 }
