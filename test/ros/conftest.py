"""An outside client of the graph, written with nothing but rclpy and the standard messages."""

import os
import runpy
import signal
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from pendular_control.ros.middleware import isolate

PATIENCE = 600  # s of wall time, since the first start on a computer compiles the controller


class Client:
    def __init__(self, namespace):
        import rclpy
        from diagnostic_msgs.msg import DiagnosticArray
        from rclpy.executors import SingleThreadedExecutor
        from rclpy.signals import SignalHandlerOptions

        self.namespace, self.context = namespace, rclpy.Context()
        rclpy.init(args=[], context=self.context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("client", namespace=namespace, context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.statuses, self.latest, self.processes = {}, {}, []
        self._clients = {}
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._note_statuses, 20)

    def _note_statuses(self, array):
        for status in array.status:
            namespace, _, name = status.name.partition("/")
            if namespace == self.namespace:
                figures = {item.key: item.value for item in status.values}
                self.statuses[name] = {"level": status.level, "message": status.message, **figures}

    def status(self, node, key="message"):
        return self.statuses.get(node, {}).get(key, "")

    def watch(self, kind, topic, qos=1):
        """Keep the newest message in `latest`."""
        return self.node.create_subscription(
            kind, topic, lambda message: self.latest.update({topic: message}), qos
        )

    def until(self, condition, what, patience=60, meanwhile=lambda: None):
        deadline = time.monotonic() + patience
        while not condition():
            assert time.monotonic() < deadline, f"gave up waiting for {what}: {self.statuses}"
            assert all(process.poll() is None for process in self.processes), "a node has ended"
            meanwhile()
            for _ in range(1 + len(list(self.node.subscriptions))):
                self.executor.spin_once(timeout_sec=0)
            time.sleep(0.013)

    def until_started(self, condition, what):
        self.until(condition, f"{what}, which may first have to compile", PATIENCE)

    def call(self, kind, service, request=None):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
        client = self._clients[service]
        self.until(client.service_is_ready, service)
        future = client.call_async(request or kind.Request())
        self.until(future.done, f"an answer from {service}")
        return future.result()


@contextmanager
def _outside_client(namespace):
    pytest.importorskip("rclpy")
    with mock.patch.dict(os.environ):
        isolate(os.environ)
        client = Client(f"{namespace}_{os.getpid()}")
        try:
            yield client
        finally:
            for process in client.processes:
                process.terminate()
                process.send_signal(signal.SIGCONT)
            for process in client.processes:
                process.wait(60)
            client.node.destroy_node()
            client.context.try_shutdown()


@pytest.fixture(scope="session")
def outside_client():
    """A context manager. Processes started inside it share the client's private domain."""
    return _outside_client


@pytest.fixture(scope="session")
def stepped_graph():
    """A context manager, for any test whose outcome depends on when things happen to the robot."""
    pytest.importorskip("rclpy")
    return runpy.run_path(str(Path(__file__).with_name("stepped_graph.py")))["stepped_graph"]
