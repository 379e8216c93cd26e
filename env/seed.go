package env

import "math/rand/v2"

// Purpose separates the episodes that a tester learns from and those it is judged on.
type Purpose int64

// No seed serves both purposes.
const (
	Training Purpose = iota
	Evaluation
)

// EpisodeSeed derives the seed of a run's numbered episode. It is below 2^31.
func EpisodeSeed(runSeed int64, purpose Purpose, episode int64) int64 {
	const bits = 30
	return int64(purpose)<<bits | int64(mix(mix(uint64(runSeed))+uint64(episode))>>(64-bits))
}

// Random is a generator that can be reseeded without allocating, and saved.
type Random struct {
	*rand.Rand
	source *rand.PCG
}

// NewRandom returns the named stream of a seed. Streams are independent, so give
// the world, the sensors and the controller one each: an extra draw from one
// then leaves the others alone.
func NewRandom(seed int64, stream string) *Random {
	source := new(rand.PCG)
	random := &Random{Rand: rand.New(source), source: source}
	random.Reseed(seed, stream)
	return random
}

// Reseed restarts the generator as NewRandom(seed, stream).
func (r *Random) Reseed(seed int64, stream string) {
	hash := mix(uint64(seed))
	for i := range len(stream) {
		hash = mix(hash + uint64(stream[i]))
	}
	r.source.Seed(mix(uint64(seed)), hash)
}

// MarshalBinary saves the generator's position.
func (r *Random) MarshalBinary() ([]byte, error) { return r.source.MarshalBinary() }

// UnmarshalBinary returns to a saved position.
func (r *Random) UnmarshalBinary(data []byte) error {
	if r.source == nil {
		*r = *NewRandom(0, "")
	}
	return r.source.UnmarshalBinary(data)
}

// mix is a SplitMix64 step (Steele, Lea and Flood, 2014).
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
