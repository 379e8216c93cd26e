package setup

import (
	"fmt"
	"regexp"

	"github.com/gauntlet/gauntlet/internal/setting"
	"github.com/gauntlet/gauntlet/nn"
	"github.com/gauntlet/gauntlet/nn/cpu"
	"github.com/gauntlet/gauntlet/nn/torch"
)

// Computing is the part of a config that says what computes networks.
type Computing struct {
	Backend string `yaml:"backend" oneof:"cpu libtorch" help:"what computes networks"`
	Device  string `yaml:"device" help:"where it does so: cpu, or for libtorch also cuda or cuda:N"`
	Kernel  string `yaml:"kernel" oneof:"auto avx512 avx2 neon portable" help:"the instructions that the cpu back end uses"`
	Threads int    `yaml:"threads" min:"0" max:"1024" help:"for large networks; 0 for all cores. The cpu back end's results do not depend on it"`
}

// Libtorch is the back end that PyTorch's library provides.
const Libtorch = "libtorch"

var (
	// OnCPU is the default.
	OnCPU   = Computing{Backend: "cpu", Device: "cpu", Kernel: "auto"}
	devices = regexp.MustCompile(`^(cpu|cuda(:(0|[1-9][0-9]?))?)$`)
)

// LoadComputing reads the flags of a command that has no config.
func LoadComputing(overrides []Override) (Computing, error) {
	computing := OnCPU
	document, err := DecodeFlags("flags", overrides, &computing)
	if err == nil {
		err = document.Locate(computing.checkComputing())
	}
	return computing, err
}

// withSwitch lets a flag that changes the back end drop what only the other one heeds.
func withSwitch(overrides []Override) []Override {
	for _, o := range overrides {
		switch {
		case o.Key == "backend" && o.Value == Libtorch:
			return append([]Override{{o.Flag, "kernel", OnCPU.Kernel}}, overrides...)
		case o.Key == "backend":
			return append([]Override{{o.Flag, "device", OnCPU.Device}}, overrides...)
		}
	}
	return overrides
}

func (c Computing) checkComputing() error {
	switch {
	case !devices.MatchString(c.Device):
		return setting.Errorf("device", "%q is no device; choose from cpu, cuda, cuda:N", c.Device)
	case c.Backend != Libtorch && c.Device != OnCPU.Device:
		return setting.Errorf("device", "%s needs the back end libtorch; add --backend libtorch", c.Device)
	case c.Backend == Libtorch && c.Kernel != OnCPU.Kernel:
		return setting.Errorf("kernel", "applies only to the cpu back end; libtorch chooses its own")
	}
	return nil
}

// OpenBackend returns the back end. A missing library or device is no fault of the input.
func (c Computing) OpenBackend() (nn.Backend, error) {
	if c.Backend == Libtorch {
		backend, err := torch.Open(c.Device, c.Threads)
		if err != nil {
			return nil, err
		}
		return backend, nil
	}
	options := cpu.Options{Threads: c.Threads}
	if c.Kernel != OnCPU.Kernel {
		options.Kernel = c.Kernel
	}
	backend, err := cpu.New(options)
	if err != nil {
		return nil, setting.Errorf("kernel", "%v", err)
	}
	return backend, nil
}

// NewBackend opens the job's back end, which the caller gives to [ReleaseBackend].
func (j *Job) NewBackend() (nn.Backend, error) {
	backend, err := j.OpenBackend()
	return backend, j.Blame("", err)
}

// ReleaseBackend frees a device's memory at once, since the garbage collector cannot see it fill up.
func ReleaseBackend(backend nn.Backend) {
	if device, ok := backend.(*torch.Backend); ok {
		device.Close()
	}
}

// CatchDeviceFailure makes an error of a call that libtorch refused. It must be deferred.
func CatchDeviceFailure(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *torch.Failure:
		*err = fmt.Errorf("%w; if the device is out of memory, lower tester.batch or --jobs", cause)
	default:
		panic(cause)
	}
}

// SingleThreaded returns the cpu back end on one thread, for networks that are only played.
func SingleThreaded() (nn.Backend, error) { return cpu.New(cpu.Options{Threads: 1}) }
