package peertest

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// slurmConf describes a node with more CPUs and memory than it may have, and a GPU in name only.
const slurmConf = `ClusterName=test
SlurmctldHost=HOST(127.0.0.1)
SlurmUser=root
AuthInfo=socket=DIR/munge.socket,cred_expire=30
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=DIR/state
SlurmdSpoolDir=DIR/spool
SlurmctldPidFile=DIR/slurmctld.pid
SlurmdPidFile=DIR/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
MessageTimeout=60
ReturnToService=2
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
GresTypes=gpu
NodeName=HOST NodeAddr=127.0.0.1 CPUs=16 RealMemory=16000 Gres=gpu:1
PartitionName=main Nodes=HOST Default=YES PriorityTier=1
PartitionName=spot Nodes=HOST PriorityTier=1 PreemptMode=CANCEL
PartitionName=urgent Nodes=HOST PriorityTier=2
`

// Slurm starts a cluster of one node on loopback, from the daemons in the folder that
// GAUNTLET_SLURM names, and points Slurm's commands at it. It needs root. The settings are
// further lines of slurm.conf.
func Slurm(t testing.TB, settings ...string) {
	t.Helper()
	daemons := require(t, "GAUNTLET_SLURM")
	dir := t.TempDir()
	host, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	host, _, _ = strings.Cut(host, ".")
	ports := FreePorts(t, 2)
	conf := strings.NewReplacer("HOST", host, "DIR", dir).Replace(slurmConf) +
		fmt.Sprintf("SlurmctldPort=%d\nSlurmdPort=%d\n%s\n", ports[0], ports[1], strings.Join(settings, "\n"))
	for name, text := range map[string]string{
		"slurm.conf": conf, "cgroup.conf": "CgroupPlugin=cgroup/v1\n", "gres.conf": "Name=gpu File=/dev/null\n", "munge.key": rand.Text() + rand.Text(),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("SLURM_CONF", filepath.Join(dir, "slurm.conf"))

	startDaemon(t, dir, filepath.Join(daemons, "munged"), "--foreground", "--force", "--key-file="+dir+"/munge.key",
		"--socket="+dir+"/munge.socket", "--pid-file="+dir+"/munge.pid", "--seed-file="+dir+"/munge.seed")
	Await(t, "munged", func() bool { return exec.Command("munge", "--no-input", "--socket="+dir+"/munge.socket").Run() == nil })
	startDaemon(t, dir, filepath.Join(daemons, "slurmctld"), "-D", "-c")
	startDaemon(t, dir, filepath.Join(daemons, "slurmd"), "-D")
	Await(t, "an idle node", func() bool {
		state, _ := exec.Command("sinfo", "--noheader", "--format=%T").Output()
		return string(state) == "idle\n"
	})
	t.Cleanup(func() {
		// Jobs would outlive the daemons.
		_ = exec.Command("scancel", "--user=root").Run()
		Await(t, "an empty queue", func() bool {
			jobs, _ := exec.Command("squeue", "--noheader").Output()
			return len(jobs) == 0
		})
	})
}

// Await waits for something that a peer does in its own time.
func Await(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// FreePorts returns ports of loopback on which nothing listens.
func FreePorts(t testing.TB, count int) (ports []int) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// startDaemon runs a program until the test ends, and shows its output if the test failed.
func startDaemon(t testing.TB, dir, program string, args ...string) *os.Process {
	log, err := os.Create(filepath.Join(dir, filepath.Base(program)+".log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	daemon := exec.Command(program, args...)
	daemon.Stdout, daemon.Stderr = log, log
	if err := daemon.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = daemon.Process.Kill()
		_ = daemon.Wait()
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("%s:\n%s", program, text[max(0, len(text)-4000):])
		}
	})
	return daemon.Process
}
