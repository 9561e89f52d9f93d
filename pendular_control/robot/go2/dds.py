"""A participant in the robot's DDS domain, on one interface. It has nothing to do with ROS's.

The robot's quality of service is not documented. A reliable writer suits any reader, and a
best-effort reader any writer.
"""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from typing import Any

from cyclonedds.core import (
    DDSException,
    InstanceState,
    Policy,
    Qos,
    ReadCondition,
    SampleState,
    ViewState,
    WaitSet,
)
from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.pub import DataWriter
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

from pendular_control.core.errors import InputError
from pendular_control.robot.go2.interface import address_of, confining, is_ros_domain

_PLAIN_CDR = Policy.DataRepresentation(use_cdrv0_representation=True)
# Multicast serves discovery alone, so that all data reaches the one thread that gets the loop's
# priority. This overrules CYCLONEDDS_URI, which could name a second interface or a peer.
# Vendor 1.15 is Fast DDS. Cyclone cannot read its ROS types, and would say so at length.
_CONFIG = """<CycloneDDS><Domain Id="any">
  <General>
    <Interfaces><NetworkInterface address="{address}"/></Interfaces>
    <AllowMulticast>spdp</AllowMulticast>
  </General>
  <Discovery>{discovery}</Discovery>
  <Compatibility><IgnoreTypeInformation>1.15</IgnoreTypeInformation></Compatibility>
  <Internal><MultipleReceiveThreads>true</MultipleReceiveThreads></Internal>
  <Tracing><Verbosity>severe</Verbosity><OutputFile>stderr</OutputFile></Tracing>
</Domain></CycloneDDS>"""
_BY_MULTICAST = "<ParticipantIndex>none</ParticipantIndex>"
# On loopback, the vendor's version of Cyclone does without multicast. A confined ROS graph uses
# the same ports, though, so in ROS's own domain the two would discover each other.
_BY_PORTS = """<ParticipantIndex>auto</ParticipantIndex>
  <MaxAutoParticipantIndex>60</MaxAutoParticipantIndex>
  <Peers><Peer Address="{address}"/></Peers>"""


@cache
def _domain(interface: str, number: int) -> Domain:
    """A process can set a domain up only once."""
    address = address_of(interface)
    by_ports = address.is_loopback and not is_ros_domain(number)
    discovery = _BY_PORTS.format(address=address) if by_ports else _BY_MULTICAST
    with confining(interface):
        return Domain(number, _CONFIG.format(address=address, discovery=discovery))


class Participant:
    """Makes readers and writers, which last until they are dropped, or until `close`."""

    def __init__(self, interface: str, domain: int) -> None:
        try:
            _domain(interface, domain)
            self._participant = DomainParticipant(domain)
        except DDSException:
            raise InputError(f"DDS cannot start on {interface}; is that interface up?") from None

    def close(self) -> None:
        """Leave the domain now. The library has no other call for that."""
        self._participant.__del__()

    def reader(self, topic: str, kind: Any, depth: int) -> DataReader:
        """It keeps the newest `depth` samples, and does not hear this participant's writers."""
        qos = Qos(
            Policy.Reliability.BestEffort,
            Policy.History.KeepLast(depth),
            Policy.IgnoreLocal.Participant,
            _PLAIN_CDR,
        )
        return DataReader(self._participant, Topic(self._participant, topic, kind), qos)

    def writer(self, topic: str, kind: Any, mark: str = "") -> DataWriter:
        """It never waits, and repeats only its newest sample. Readers can see its `mark`."""
        policies = [Policy.Reliability.Reliable(0), Policy.History.KeepLast(1), _PLAIN_CDR]
        qos = Qos(*policies, *[Policy.Userdata(mark.encode())] * bool(mark))
        return DataWriter(self._participant, Topic(self._participant, topic, kind), qos)

    def waiter(self, reader: DataReader) -> WaitSet:
        """Its `wait` ends when `reader` holds a sample."""
        waiter = WaitSet(self._participant)
        waiter.attach(ReadCondition(reader, SampleState.Any | ViewState.Any | InstanceState.Any))
        return waiter


def take(reader: DataReader, most: int) -> list[Any]:
    """The samples that have come, without the notices that a writer has gone."""
    return [sample for sample in reader.take(most) if sample.sample_info.valid_data]


def write(writer: DataWriter, sample: Any) -> bool:
    """Whether the sample has gone out."""
    with suppress(DDSException):
        writer.write(sample)
        return True
    return False


def misfits(reader: DataReader) -> int:
    """How many writers have appeared on its topic that it cannot hear, as their type is another."""
    return int(reader.get_requested_incompatible_qos_status().total_count)


def mark_of(reader: DataReader, handle: int) -> str:
    """That of a writer which `reader` hears. It is empty if the writer has none, or is gone."""
    writer = reader.get_matched_publication_data(handle)
    policy = writer.qos[Policy.Userdata] if writer else None
    return policy.data.decode("latin-1") if policy else ""
