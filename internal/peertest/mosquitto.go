package peertest

import (
	"fmt"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
)

// Broker is a running Mosquitto.
type Broker struct {
	// Address is its host and port, and URL that with mqtt:// in front.
	Address, URL string
	Process      *os.Process
	// Restart starts another at the same address, once this one has been killed.
	Restart func()
}

// Mosquitto starts the peers' MQTT broker on loopback, until the test ends. The settings are
// further lines of mosquitto.conf; without any, it admits everyone.
func Mosquitto(t testing.TB, settings ...string) Broker {
	t.Helper()
	program := Program(t, "../sbin/mosquitto")
	if len(settings) == 0 {
		settings = []string{"allow_anonymous true"}
	}
	// Started by root, it would become a user who cannot read the test's files.
	self, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	dir, port := t.TempDir(), FreePorts(t, 1)[0]
	conf := filepath.Join(dir, "mosquitto.conf")
	text := fmt.Sprintf("user %s\npersistence false\nset_tcp_nodelay true\nlistener %d 127.0.0.1\n%s\n", self.Username, port, strings.Join(settings, "\n"))
	if err := os.WriteFile(conf, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	address := fmt.Sprintf("127.0.0.1:%d", port)
	listens := func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	}
	start := func() *os.Process {
		Await(t, "a free port", func() bool { return !listens() })
		process := startDaemon(t, dir, program, "-c", conf)
		Await(t, "Mosquitto", listens)
		return process
	}
	return Broker{Address: address, URL: "mqtt://" + address, Process: start(), Restart: func() { start() }}
}

// Program returns the path of a peer's program, given relative to the peers' Python.
func Program(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(filepath.Dir(Python(t)), name)
}
