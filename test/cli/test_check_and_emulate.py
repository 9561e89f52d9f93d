import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from pendular_control.cli.main import main
from pendular_control.robot.go1.codec import decode_command

ANY_SPEED = ["--set", "go1.min_rate=0", "--set", "guard.timeout=5"]


@contextmanager
def emulating(*options):
    """Yields the address, and a list that holds the emulator's output afterwards."""
    words = [sys.executable, "-m", "pendular_control.cli", "emulate", *options]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        lines = []
        try:
            yield process.stdout.readline().split()[-1], lines
        finally:
            process.terminate()
        lines += process.stdout.read().splitlines()
    assert process.returncode == 0


def verdicts(output):
    return {line.split()[1]: line.split()[0] for line in output.splitlines()[:-1]}


def test_check_finds_what_is_wrong_and_never_moves_the_robot(capsys):
    with emulating("--charge", "12", "--temperature", "68") as (address, said):
        assert main(["check", "--address", address, *ANY_SPEED]) == 1
    found = verdicts(capsys.readouterr().out)
    assert found["battery"] == found["temperatures"] == "FAIL"
    assert {found[name] for name in ("link", "CRC", "IMU", "joints", "motors", "limits")} == {"OK"}
    assert "computer" in found
    assert any("damping" in line for line in said) and not any("driven" in line for line in said)


def test_check_only_probes_a_robot_that_does_not_answer(capsys):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as mute:
        mute.bind(("127.0.0.1", 0))
        assert main(["check", "--address", f"127.0.0.1:{mute.getsockname()[1]}"]) == 1
        command, _ = decode_command(mute.recv(2048))
    assert "no state from 127.0.0.1" in capsys.readouterr().out
    assert not (command.kp.any() or command.torque.any() or command.velocity.any())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["check"], "address is missing"),
        (["check", "--address", "127.0.0.1"], "HOST:PORT"),
        (["emulate", "--loss", "5"], "--loss: '5' is refused"),
        (["emulate", "--jitter", "5"], "0 to 0.5 s"),
        (["emulate", "--charge", "nan"], "--charge"),
    ],
)
def test_bad_input_gets_one_line(capsys, words, cause):
    assert main(words) == 2
    error = capsys.readouterr().err
    assert cause in error and error.count("\n") == 1
