package mqtt_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gauntlet/gauntlet/env"
	"github.com/gauntlet/gauntlet/env/robot"
	"github.com/gauntlet/gauntlet/env/robot/mqtt"
	"github.com/gauntlet/gauntlet/internal/peertest"
	"github.com/gauntlet/gauntlet/internal/setting"
)

const password = "open-sesame"

func TestBadSettingsAreRefusedBeforeConnecting(t *testing.T) {
	const local = "mqtt://127.0.0.1:0"
	for _, c := range []struct {
		key    string
		config mqtt.Config
	}{
		{"broker", mqtt.Config{Topic: "a"}},
		{"broker", mqtt.Config{Broker: "127.0.0.1:0", Topic: "a"}},
		{"broker", mqtt.Config{Broker: local, Topic: "a"}},
		{"broker", mqtt.Config{Broker: "mqtt://me:" + password + "@127.0.0.1:0", Topic: "a"}},
	} {
		c.config.StartTimeout = time.Second
		wantBlame(t, c.config, c.key)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	for _, c := range []struct {
		key    string
		config mqtt.Config
	}{
		{"topic", mqtt.Config{}},
		{"topic", mqtt.Config{Topic: "lab/#"}},
		{"password_env", mqtt.Config{Topic: "a", Access: robot.Access{PasswordEnv: "ROVER_PASSWORD"}}},
		{"password_env", mqtt.Config{Topic: "a", Access: robot.Access{Username: "me", PasswordEnv: password}}},
		{"tls", mqtt.Config{Topic: "a", Access: robot.Access{TLS: robot.TLS{CA: "ca.pem"}}}},
	} {
		c.config.Broker, c.config.StartTimeout = "mqtt://"+listener.Addr().String(), time.Second
		wantBlame(t, c.config, c.key)
	}
}

func wantBlame(t *testing.T, config mqtt.Config, key string) {
	t.Helper()
	_, err := mqtt.Open(t.Context(), config)
	if blamed, ok := errors.AsType[*setting.Error](err); !ok || blamed.Key != key || strings.Contains(err.Error(), password) {
		t.Errorf("%+v gives %v, want a fault in %s", config, err, key)
	}
}

// certify writes a certificate for loopback that is its own authority.
func certify(t *testing.T, name string) (cert, key string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	must(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	return write(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})), write(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}))
}

func write(t *testing.T, text []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, text, 0o600))
	return path
}

func TestTLSAndPasswords(t *testing.T) {
	passwords := write(t, fmt.Appendf(nil, "tester:%s\nguest:%[1]s\n", password))
	must(t, exec.Command(peertest.Program(t, "mosquitto_passwd"), "-U", passwords).Run())
	brokerCert, brokerKey := certify(t, "broker")
	cert, key := certify(t, "client")
	otherCert, otherKey := certify(t, "other")
	broker := peertest.Mosquitto(t, "cafile "+cert, "certfile "+brokerCert, "keyfile "+brokerKey, "require_certificate true",
		"password_file "+passwords, "acl_file "+write(t, []byte("user tester\ntopic lab/#\nuser guest\ntopic read lab/#\n")))
	t.Setenv("ROVER_PASSWORD", password)
	t.Setenv("WRONG_PASSWORD", "not-"+password)
	good := configFor("mqtts://" + broker.Address)
	good.Username, good.PasswordEnv, good.TLS = "tester", "ROVER_PASSWORD", robot.TLS{CA: brokerCert, Cert: cert, Key: key}

	keywords := map[string]any{"username": "tester", "password": password, "ca": brokerCert, "cert": cert, "key": key}
	peertest.Rover(t, good.Broker, "none", keywords)
	link := open(t, good)
	must(t, link.Reset(t.Context(), env.Start{}, robot.NewReading(link.Spec()), nil))

	for _, c := range []struct {
		want  string
		spoil func(*mqtt.Config)
	}{
		{"refused the credentials", func(c *mqtt.Config) { c.PasswordEnv = "WRONG_PASSWORD" }},
		{"refused the credentials", func(c *mqtt.Config) { c.Username, c.PasswordEnv = "", "" }},
		{"does not let Gauntlet publish", func(c *mqtt.Config) { c.Username = "guest" }},
		{"check tls.ca", func(c *mqtt.Config) { c.TLS.CA = otherCert }},
		{"tls.server_name", func(c *mqtt.Config) { c.TLS.ServerName = "other" }},
		{"tls.cert", func(c *mqtt.Config) { c.TLS.Cert, c.TLS.Key = "", "" }},
		{"tls.cert", func(c *mqtt.Config) { c.TLS.Cert, c.TLS.Key = otherCert, otherKey }},
		{"mqtts://", func(c *mqtt.Config) { c.Broker, c.TLS = broker.URL, robot.TLS{} }},
		{"speaks TLS", func(c *mqtt.Config) { c.Broker = "mqtts://" + peertest.Mosquitto(t).Address }},
	} {
		config := good
		c.spoil(&config)
		_, err := mqtt.Open(t.Context(), config)
		t.Log(err)
		if wantError(t, err, c.want); strings.Contains(fmt.Sprint(err), password) {
			t.Errorf("%v shows the password", err)
		}
	}

	keywords["password"] = "wrong"
	peertest.Rover(t, good.Broker, "none", keywords).Await("refused the robot: Not authorized", 1)
}
