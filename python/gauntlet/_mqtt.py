"""Offers a system through an MQTT broker."""

from __future__ import annotations

import math
import os
import queue
import signal
import socket
import ssl
import sys
import threading
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from ._robot import Robot, log
from ._serve import System, _make

PORTS = {"mqtt": 1883, "mqtts": 8883}
KEEPALIVE_SECONDS = 5
CONNECT_SECONDS = 10
GONE = '{"gone":true}'


def serve_mqtt(
    system: System | Callable[[], System],
    broker: str,
    topic: str,
    *,
    command_timeout: float = 5,
    username: str | None = None,
    password: str | None = None,
    ca: str | os.PathLike[str] | None = None,
    cert: str | os.PathLike[str] | None = None,
    key: str | os.PathLike[str] | None = None,
    ready: Callable[[], object] | None = None,
) -> None:
    """Serve a system at `topic` of a broker such as mqtt://127.0.0.1:1883, until interrupted.

    The system is stopped when asked, when the broker is lost, when `command_timeout` seconds
    pass after a move without another, and on the way out. `ready` is called once it listens.
    """
    import paho.mqtt.client as paho
    from paho.mqtt.enums import CallbackAPIVersion
    from paho.mqtt.subscribeoptions import SubscribeOptions

    address = urlsplit(broker)
    if address.scheme not in PORTS or not address.hostname or address.username:
        raise ValueError("broker must look like mqtt://host:1883 or mqtts://host:8883")
    if address.scheme == "mqtt" and (ca or cert or key):
        raise ValueError("ca, cert and key need a broker that starts with mqtts://")
    if (key and not cert) or (password and not username):
        raise ValueError("a key needs a cert, and a password a username")
    if not topic.strip("/") or set(topic) & set("+#"):
        raise ValueError("topic must be a name such as lab/robot, without + or #")
    if not 0 < command_timeout < math.inf:
        raise ValueError("command_timeout must be a number of seconds above 0")
    served = _make(system)
    if not callable(getattr(served, "stop", None)):
        raise TypeError(f"{type(served).__name__} needs a method stop(self) that makes it safe")

    requests, replies = (f"{topic.rstrip('/')}/{leaf}" for leaf in ("request", "reply"))
    client = paho.Client(CallbackAPIVersion.VERSION2, protocol=paho.MQTTv5)
    robot = Robot(served, lambda reply: client.publish(replies, reply, qos=1), command_timeout)
    refusals: queue.Queue[object] = queue.Queue()
    listening = threading.Event()

    def on_connect(_client: Any, _data: Any, _flags: Any, reason: Any, _properties: Any) -> None:
        if reason.is_failure:
            log(f"the broker says: {reason}")
            refusals.put(reason)
        else:
            # Without this option the broker hides that a request it passes on is to be retained.
            client.subscribe(requests, options=SubscribeOptions(qos=1, retainAsPublished=True))

    def on_subscribe(_client: Any, _data: Any, _id: int, reasons: Any, _properties: Any) -> None:
        if not reasons[0].is_failure:
            listening.set()
            log(f"listening on {requests}")
        refusals.put(reasons[0] if reasons[0].is_failure else None)

    def on_message(_client: Any, _data: Any, message: Any) -> None:
        if message.retain:
            log("ignored a retained request")
        else:
            robot.receive(message.payload)

    def on_disconnect(*_: Any) -> None:
        if listening.is_set():
            listening.clear()
            robot.halt("it lost the broker")
        else:
            refusals.put("it closed the connection; check TLS and the client certificate")

    def on_socket_open(_client: Any, _data: Any, connection: Any) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    client.on_connect, client.on_subscribe = on_connect, on_subscribe
    client.on_message, client.on_disconnect = on_message, on_disconnect
    client.on_socket_open = on_socket_open
    client.will_set(replies, GONE, qos=1)
    client.reconnect_delay_set(1, 5)
    client.username_pw_set(username, password)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        if address.scheme == "mqtts":
            context = ssl.create_default_context(cafile=ca)
            if cert:
                context.load_cert_chain(cert, key)
            client.tls_set_context(context)
        port = address.port or PORTS[address.scheme]
        client.connect(address.hostname, port, KEEPALIVE_SECONDS, clean_start=True)
        client.loop_start()
        try:
            refusal = refusals.get(timeout=CONNECT_SECONDS)
        except queue.Empty:
            refusal = f"no answer within {CONNECT_SECONDS} s"
        if refusal is not None:
            raise ConnectionError(f"the broker {broker} refused the robot: {refusal}")
        if ready:
            ready()
        robot.run()
    except KeyboardInterrupt:
        pass
    finally:
        try:
            served.stop()
        finally:
            listening.clear()
            client.publish(replies, GONE, qos=1)
            client.disconnect()
            client.loop_stop()
            if hasattr(served, "close"):
                served.close()
