package agent

import "github.com/gauntlet/gauntlet/nn"

// staged is a matrix with a twin in Go memory.
type staged struct {
	nn.Matrix
	host []float32
}

func (s *staged) row(i int) []float32 { return s.host[i*s.Cols:][:s.Cols] }

// stager makes and fills the staged matrices of a back end.
type stager struct{ backend nn.Backend }

func (g stager) stage(rows, cols int) staged {
	return staged{Matrix: nn.NewMatrix(g.backend, rows, cols), host: make([]float32, rows*cols)}
}

// slot asks for a staged matrix within a parcel.
type slot struct {
	into       *staged
	rows, cols int
}

// parcel stages matrices side by side and returns the whole, so that they travel in one
// transfer. On a GPU each transfer waits for all the work before it.
func (g stager) parcel(slots ...slot) staged {
	const cacheLine = 16
	end := 0
	for _, s := range slots {
		s.into.Matrix = nn.Matrix{Offset: (end + cacheLine - 1) / cacheLine * cacheLine, Rows: s.rows, Cols: s.cols}
		end = s.into.Offset + s.into.Size()
	}
	whole := g.stage(1, end)
	for _, s := range slots {
		s.into.Buffer, s.into.host = whole.Buffer, whole.host[s.into.Offset:][:s.into.Size()]
	}
	return whole
}

func (g stager) upload(s *staged) nn.Matrix {
	g.backend.Upload(s.Matrix, s.host)
	return s.Matrix
}

func (g stager) download(s *staged) { g.backend.Download(s.host, s.Matrix) }
