package mqtt

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"
)

const (
	// keepAliveSeconds bounds how long a broker takes to miss Gauntlet: half as long again.
	keepAliveSeconds = 5
	// expirySeconds is the least that MQTT allows. It keeps a broker from saving a request
	// for a robot that is away.
	expirySeconds   = 1
	maxMessageBytes = 64 << 20
	farewellTimeout = time.Second
)

var errNobodyListens = errors.New("no robot listens")

// broker is one connection, which is never made again, so that nothing is ever sent again.
type broker struct {
	endpoint
	socket net.Conn
	client *paho.Client
}

// connect subscribes to the replies. The broker publishes will if the connection breaks.
func connect(ctx context.Context, to endpoint, will []byte, receive func(payload []byte, retained bool)) (*broker, error) {
	dial := new(net.Dialer).DialContext
	if to.TLS != nil {
		dial = (&tls.Dialer{Config: to.TLS}).DialContext
	}
	socket, err := dial(ctx, "tcp", to.address)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the broker at %s: %w%s", to.address, err, dialHint(to, err))
	}
	b := &broker{endpoint: to, socket: socket, client: paho.NewClient(paho.ClientConfig{
		Conn:          packets.NewThreadSafeConn(socket),
		PacketTimeout: 24 * time.Hour, // Contexts set the deadlines.
		OnPublishReceived: []func(paho.PublishReceived) (bool, error){func(message paho.PublishReceived) (bool, error) {
			receive(message.Packet.Payload, message.Packet.Retain)
			return true, nil
		}},
	})}
	answer, err := b.client.Connect(ctx, &paho.Connect{
		ClientID: "gauntlet" + rand.Text()[:15], CleanStart: true, KeepAlive: keepAliveSeconds,
		Username: to.Username, UsernameFlag: to.Username != "", Password: []byte(to.Password), PasswordFlag: to.Password != "",
		Properties:     &paho.ConnectProperties{MaximumPacketSize: new(uint32(maxMessageBytes))},
		WillMessage:    &paho.WillMessage{Topic: to.requests, QoS: 1, Payload: will},
		WillProperties: &paho.WillProperties{MessageExpiry: new(uint32(expirySeconds))},
	})
	if err != nil {
		return nil, fmt.Errorf("the broker at %s %s", to.address, describeRefusal(to, answer, err))
	}
	// Without RetainAsPublished, only a message from before the subscription is marked as retained.
	subscription := paho.SubscribeOptions{Topic: to.replies, QoS: 1, RetainAsPublished: true}
	if _, err := b.client.Subscribe(ctx, &paho.Subscribe{Subscriptions: []paho.SubscribeOptions{subscription}}); err != nil {
		b.close(false)
		return nil, fmt.Errorf("the broker at %s did not let Gauntlet subscribe to %s: %w", to.address, to.replies, err)
	}
	return b, nil
}

func dialHint(to endpoint, err error) string {
	if _, unverified := errors.AsType[*tls.CertificateVerificationError](err); unverified {
		return "; check tls.ca and tls.server_name"
	}
	if failure, ok := errors.AsType[*net.OpError](err); to.TLS == nil || ok && failure.Op == "dial" {
		return ""
	}
	return "; check that this port speaks TLS"
}

func describeRefusal(to endpoint, answer *paho.Connack, err error) string {
	switch {
	case answer != nil && (answer.ReasonCode == packets.ConnackBadUsernameOrPassword || answer.ReasonCode == packets.ConnackNotAuthorized):
		return "refused the credentials; check username, password_env and any client certificate"
	case answer != nil:
		return fmt.Sprintf("refused the connection with reason code 0x%02X", answer.ReasonCode)
	case to.TLS != nil:
		return fmt.Sprintf("did not accept the connection (%v); it must speak MQTT 5, and may want another tls.cert", err)
	}
	return fmt.Sprintf("did not accept the connection (%v); it must speak MQTT 5, and may want mqtts://", err)
}

// publish returns once the broker has taken a request.
func (b *broker) publish(ctx context.Context, request []byte) error {
	answer, err := b.client.Publish(ctx, &paho.Publish{
		Topic: b.requests, QoS: 1, Payload: request,
		Properties: &paho.PublishProperties{MessageExpiry: new(uint32(expirySeconds))},
	})
	switch {
	case answer != nil && answer.ReasonCode == packets.PubackNoMatchingSubscribers:
		return fmt.Errorf("%w on %s", errNobodyListens, b.requests)
	case answer != nil && err != nil:
		return fmt.Errorf("the broker does not let Gauntlet publish to %s (reason code 0x%02X)", b.requests, answer.ReasonCode)
	case errors.Is(err, paho.ErrInvalidArguments):
		return fmt.Errorf("the broker at %s cannot carry a request: %w", b.address, err)
	case err != nil && ctx.Err() != nil:
		return fmt.Errorf("the broker at %s has not acknowledged a request: %w", b.address, context.Cause(ctx))
	case err != nil:
		return b.lost()
	}
	return nil
}

func (b *broker) lost() error {
	return fmt.Errorf("the connection to the broker at %s was lost", b.address)
}

// close ends the connection, either so that the broker publishes the will or so that it drops it.
func (b *broker) close(publishWill bool) {
	// Errors mean that the connection has ended already.
	if !publishWill {
		_ = b.socket.SetDeadline(time.Now().Add(farewellTimeout))
		_ = b.client.Disconnect(&paho.Disconnect{ReasonCode: packets.DisconnectNormalDisconnection})
	}
	_ = b.socket.Close()
	<-b.client.Done()
}
