"""The Go2's keeper. It has a writer of its own, which the robot discovers before it is needed."""

from __future__ import annotations

from contextlib import closing

from pendular_control.robot.go2.dds import Participant, write
from pendular_control.robot.go2.messages import COMMAND_TOPIC, LowCmd
from pendular_control.robot.unitree.keeper import keep


def main(interface: str, domain: str, mark: str, *words: str) -> None:
    """Keep the robot in that domain. By `mark`, the bridge tells this writer from a rival."""
    with closing(Participant(interface, int(domain))) as participant:
        writer = participant.writer(COMMAND_TOPIC, LowCmd, mark)
        keep(lambda body: write(writer, LowCmd.of(body)), *words)
