//go:build unix

package process_test

import (
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/process"
)

func init() {
	moreDeeds["kill"] = func(string) { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL) }
	moreDeeds["stubborn"] = func(string) { signal.Ignore(syscall.SIGTERM) }
	moreDeeds["log-group"] = func(string) { commit("log", strconv.FormatBool(syscall.Getpgrp() == os.Getpid())) }
	// A grandchild holds the pipes, and the lifeline until it dies.
	moreDeeds["spawn"] = func(how string) {
		grandchild := fakeCommand("start=stubborn; touch spawned; hang")
		if how == "escaping" {
			grandchild = fakeCommand("start=touch spawned; await released; exit")
			grandchild.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		}
		lifeline, _ := os.OpenFile("lifeline", os.O_WRONLY, 0)
		grandchild.Stdout, grandchild.Stderr, grandchild.ExtraFiles = os.Stdout, os.Stderr, []*os.File{lifeline}
		_ = grandchild.Start()
		_ = lifeline.Close()
		commit("await", "spawned")
	}
	moreDeeds["be-gauntlet"] = func(string) {
		config := process.DefaultConfig()
		config.Command = fakeCommand("start=spawn", hello("")+"; hang").Args
		_, _ = process.Open(context.Background(), config, 1)
	}
}

// watchGrandchild returns a function that waits for the death of the one spawned in dir.
func watchGrandchild(t *testing.T, dir string) (wantDead func()) {
	path := filepath.Join(dir, "lifeline")
	must(t, syscall.Mkfifo(path, 0o600))
	dead := make(chan struct{})
	go func() {
		if lifeline, err := os.Open(path); err == nil {
			_, _ = io.Copy(io.Discard, lifeline)
			_ = lifeline.Close()
			close(dead)
		}
	}()
	return func() {
		t.Helper()
		select {
		case <-dead:
		case <-time.After(10 * time.Second):
			t.Error("the grandchild lives on")
		}
	}
}

func TestCauseNamesTheSignal(t *testing.T) {
	state, err := open(t, fake(t, "step=kill; hang"), 1).firstStep(unlucky)
	must(t, err)
	wantLine(t, state.Cause, "signal 9 (killed)")
}

func TestChildLeadsItsOwnGroup(t *testing.T) {
	if got := open(t, fake(t, "start=log-group"), 1).Log(0); got != "true\n" {
		t.Errorf("leads its group: %s", got)
	}
}

func TestCloseEndsTheWholeGroup(t *testing.T) {
	t.Parallel()
	for _, rule := range []string{"close=exit", "close=stubborn; hang"} {
		config := fake(t, "start=spawn", rule)
		wantDead := watchGrandchild(t, config.Dir)
		must(t, open(t, config, 1).Close())
		wantDead()
	}
}

func TestLossEndsTheWholeGroup(t *testing.T) {
	t.Parallel()
	for rule, want := range map[string]string{"step=exit": "exit status 7", "step=hang": "did not answer"} {
		config := fake(t, "start=spawn", rule)
		config.Timeout = impatient
		wantDead := watchGrandchild(t, config.Dir)
		state, err := open(t, config, 1).firstStep(unlucky)
		must(t, err)
		wantLine(t, state.Cause, want)
		wantDead()
	}
}

func TestEscapedGrandchildCannotHangUs(t *testing.T) {
	t.Parallel()
	config := fake(t, "start=spawn escaping", "step=log farewell; exit")
	wantDead := watchGrandchild(t, config.Dir)
	began := time.Now()
	state, err := open(t, config, 1).firstStep(unlucky)
	if err != nil || state.End != env.Lost || time.Since(began) > config.Timeout/2 {
		t.Errorf("got %v and %+v after %v", err, state, time.Since(began))
	}
	wantLine(t, state.Cause, "exit status 7", "farewell")
	commit("touch", filepath.Join(config.Dir, "released"))
	wantDead()
}

func TestNothingOutlivesAKilledGauntlet(t *testing.T) {
	t.Parallel()
	gauntlet := fakeCommand("start=be-gauntlet; kill")
	gauntlet.Dir = t.TempDir()
	wantDead := watchGrandchild(t, gauntlet.Dir)
	wantLine(t, gauntlet.Run(), "killed")
	wantDead()
}
