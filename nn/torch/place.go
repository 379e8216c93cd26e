package torch

import (
	"fmt"
	"strconv"
	"strings"
)

// place is where tensors live.
type place struct {
	cuda  bool
	index int
}

var host = place{}

func parsePlace(name string) (place, error) {
	switch name {
	case "cpu":
		return host, nil
	case "cuda":
		return place{cuda: true}, nil
	}
	number, isCUDA := strings.CutPrefix(name, "cuda:")
	index, err := strconv.ParseUint(number, 10, 7)
	if !isCUDA || err != nil {
		return place{}, fmt.Errorf("device is %q, want cpu, cuda or cuda:N", name)
	}
	return place{cuda: true, index: int(index)}, nil
}

func (p place) String() string {
	if p.cuda {
		return "cuda:" + strconv.Itoa(p.index)
	}
	return "cpu"
}
