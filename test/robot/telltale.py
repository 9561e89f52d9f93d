"""A back end that writes each change in what it is told to the file that TELLTALE names."""

import os

import numpy as np

from pendular_control import Health, Sensors


class Telltale:
    def __init__(self, config, model):
        self.model, self.alpha, self.time, self.said = model, config.planner.alpha, 0.0, ""
        self.say("made")

    def say(self, word):
        if word != self.said:
            self.said = word
            with open(os.environ["TELLTALE"], "a") as file:
                print(word, file=file)

    def configure(self, config):
        if config.planner.alpha == 13:
            raise ValueError("unlucky")
        self.alpha = config.planner.alpha

    def sense(self):
        self.time += 0.002
        return Sensors(
            time=self.time,
            joint_position=self.model.home,
            joint_velocity=np.zeros(12),
            angular_velocity=np.zeros(3),
            linear_acceleration=[0, 0, 9.81],
        )

    def health(self):
        return {"charge": 50} if self.alpha == 2 else Health(charge=self.alpha)

    def step(self, command):
        if self.alpha == 1 and command.kp.any():
            raise OSError("bus error")
        self.say("driven" if command.kp.any() else "damped" if command.kd.all() else "limp")

    def close(self):
        self.say("closed")
