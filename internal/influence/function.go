package influence

import (
	"errors"

	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/policy"
)

const format, formatVersion = "gauntlet-influence", 1

// Function is a network from the latest weather to the next trust of each kind of plant.
// It is for one goroutine.
type Function struct {
	stored   policy.Bare
	kinds    []string
	checksum string

	pass  *nn.Pass
	input nn.Matrix
	trust []float32
	seen  [inputs]float32
}

func newFunction(kinds []string) *Function {
	f := &Function{kinds: kinds}
	f.stored = policy.Bare{Format: format, Version: formatVersion, About: &f.kinds}
	return f
}

func (f *Function) prepare() {
	network := f.stored.Network
	f.pass, f.input, f.trust = network.NewPass(1), nn.NewMatrix(network.Backend(), 1, inputs), make([]float32, len(f.kinds))
}

// Marshal returns the function as a safetensors file.
func (f *Function) Marshal() ([]byte, error) { return f.stored.Marshal() }

// Unmarshal reads what Marshal wrote.
func Unmarshal(file []byte, backend nn.Backend) (f *Function, err error) {
	f = newFunction(nil)
	if f.checksum, err = f.stored.Unmarshal(file, backend); err != nil {
		return nil, err
	}
	if shape := f.stored.Network.Shape(); shape.Inputs != inputs || shape.Outputs != len(f.kinds) || len(f.kinds) == 0 {
		return nil, errors.New("its network does not match its kinds of plant")
	}
	f.prepare()
	return f, nil
}

// Version tells functions that were read from different files apart.
func (f *Function) Version() string { return f.checksum[:min(12, len(f.checksum))] }

// Kinds counts the kinds of plant.
func (f *Function) Kinds() int { return len(f.kinds) }

// Trust writes each kind's trust after some winds and radiations, oldest first.
func (f *Function) Trust(weather *[History][2]float64, trust []float64) {
	for i := range f.seen {
		f.seen[i] = float32(weather[i/2][i%2])
	}
	for kind, value := range f.predict(&f.seen) {
		trust[kind] = float64(value)
	}
}

func (f *Function) predict(weather *[inputs]float32) []float32 {
	backend := f.stored.Network.Backend()
	f.stored.Normalizer.Apply(f.seen[:], weather[:])
	backend.Upload(f.input, f.seen[:])
	backend.Download(f.trust, f.pass.Forward(f.input))
	for kind, value := range f.trust {
		f.trust[kind] = min(1, max(0, value))
	}
	return f.trust
}
