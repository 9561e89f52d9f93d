"""A user's back end whose time stands still, while it is driven, until its sample is answered.

Its battery is low while the folder ROBOT holds a file `flat`. It writes there what it is told.
"""

import os
from pathlib import Path

from pendular_control import Health
from pendular_control.robot.sim.simulator import Simulator


class PatientRobot:
    def __init__(self, config, model):
        self.world, self.folder = Simulator(config, model), Path(os.environ["ROBOT"])
        self.unanswered, self.said = None, ""

    def say(self, word):
        if word != self.said:
            self.said = word
            with (self.folder / "told").open("a") as file:
                print(word, file=file)

    def sense(self):
        if self.unanswered is not None:
            return None
        sensors = self.world.sense()
        self.unanswered = sensors.time
        return sensors

    def health(self):
        return Health(charge=12 if (self.folder / "flat").exists() else 80)

    def step(self, command):
        driven = command.kp.any() or command.torque.any()
        self.say("driven" if driven else "damped")
        if self.unanswered is not None and (not driven or command.time > self.unanswered - 1e-4):
            self.unanswered = None
            self.world.step(command)

    def close(self):
        self.say("closed")
