package compress

import (
	"math"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/internal/numeric"
	"github.com/gauntlet/gauntlet/nn"
)

// The thesis's sizes.
const (
	hiddenUnits = 32
	latentSize  = 2
)

const (
	batchSize    = 64
	updates      = 3000
	learningRate = 0.003
	// noiseVariance is what the decoder's Gaussian leaves unexplained of a standardised number.
	noiseVariance = 0.03
)

// point is a place in the latent space.
type point [latentSize]float64

// autoencoder is variational (Kingma and Welling, 2014). The encoder gives the means of a
// row's latent Gaussian, and then the logarithms of its variances.
type autoencoder struct {
	backend                nn.Backend
	encoderNet, decoderNet *nn.Network
	encoder, decoder       *nn.Trainer
	// Each buffer holds a batch, and later its gradient.
	rows, code, latent, output buffer
	noise                      []float64
}

// buffer is a matrix and its twin in Go's memory.
type buffer struct {
	nn.Matrix
	values []float32
}

func newAutoencoder(backend nn.Backend, width, batch int, random *env.Random) *autoencoder {
	network := func(inputs, outputs int) (*nn.Network, *nn.Trainer) {
		n := nn.NewNetwork(backend, nn.Shape{Inputs: inputs, Hidden: []int{hiddenUnits}, Outputs: outputs})
		n.Randomize(random.Rand)
		return n, nn.NewTrainer(n, batch, nn.Optimizer{LearningRate: learningRate})
	}
	alloc := func(cols int) buffer { return buffer{nn.NewMatrix(backend, batch, cols), make([]float32, batch*cols)} }
	a := &autoencoder{
		backend: backend, rows: alloc(width), code: alloc(2 * latentSize), latent: alloc(latentSize), output: alloc(width),
		noise: make([]float64, batch*latentSize),
	}
	a.encoderNet, a.encoder = network(width, 2*latentSize)
	a.decoderNet, a.decoder = network(latentSize, width)
	return a
}

func (a *autoencoder) train(rows [][]float64, random *env.Random) {
	latentGradient := nn.NewMatrix(a.backend, a.latent.Rows, latentSize)
	for range updates {
		for i := range a.rows.Rows {
			numeric.Convert(a.rows.values[i*a.rows.Cols:], rows[random.IntN(len(rows))])
		}
		for i := range a.noise {
			a.noise[i] = random.NormFloat64()
		}
		a.backward(latentGradient)
		a.encoder.Step()
		a.decoder.Step()
	}
}

// backward returns the batch's negative evidence lower bound, and leaves its gradient in the trainers.
func (a *autoencoder) backward(latentGradient nn.Matrix) (loss float64) {
	share := 1 / float64(a.rows.Rows)
	a.backend.Upload(a.rows.Matrix, a.rows.values)
	a.backend.Download(a.code.values, a.encoder.Forward(a.rows.Matrix))
	for i, noise := range a.noise {
		mean, logVariance := a.gaussian(i)
		a.latent.values[i] = *mean + float32(deviation(*logVariance)*noise)
	}
	a.backend.Upload(a.latent.Matrix, a.latent.values)
	a.backend.Download(a.output.values, a.decoder.Forward(a.latent.Matrix))
	for i, wanted := range a.rows.values {
		miss := float64(a.output.values[i] - wanted)
		loss += miss * miss / (2 * noiseVariance)
		a.output.values[i] = float32(share * miss / noiseVariance)
	}
	a.backend.Upload(a.output.Matrix, a.output.values)
	a.decoder.Backward(a.output.Matrix)
	a.decoder.InputGradient(latentGradient)
	a.backend.Download(a.latent.values, latentGradient)
	for i, noise := range a.noise {
		mean, logVariance := a.gaussian(i)
		m, d, pull := float64(*mean), deviation(*logVariance), float64(a.latent.values[i])
		loss += (m*m + d*d - float64(*logVariance) - 1) / 2
		*mean, *logVariance = float32(pull+share*m), float32(pull*noise*d+share*(d*d-1))/2
	}
	a.backend.Upload(a.code.Matrix, a.code.values)
	a.encoder.Backward(a.code.Matrix)
	return share * loss
}

// gaussian finds the encoder's outputs for the batch's latent number i.
func (a *autoencoder) gaussian(i int) (mean, logVariance *float32) {
	at := i/latentSize*2*latentSize + i%latentSize
	return &a.code.values[at], &a.code.values[at+latentSize]
}

// deviation is bounded, since an outlier could make it overflow early in training.
func deviation(logVariance float32) float64 {
	const largest = 10
	return math.Exp(float64(min(logVariance, largest)) / 2)
}

func (a *autoencoder) encode(row []float64) point {
	return point(a.apply(a.encoder, a.rows, a.code, row))
}

func (a *autoencoder) decode(at point) []float64 {
	return a.apply(a.decoder, a.latent, a.output, at[:])
}

func (a *autoencoder) apply(network *nn.Trainer, in, out buffer, row []float64) []float64 {
	numeric.Convert(in.values, row)
	a.backend.Upload(in.Slice(0, 1), in.values[:in.Cols])
	a.backend.Download(out.values[:out.Cols], network.Forward(in.Slice(0, 1)))
	result := make([]float64, out.Cols)
	for i := range result {
		result[i] = float64(out.values[i])
	}
	return result
}
