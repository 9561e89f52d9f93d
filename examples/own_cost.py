"""A term of your own in the MPC's cost: the robot spares its front right leg.

pendular sim --gait stand --set planner.costs=examples/own_cost.py:SoreFoot
"""


class SoreFoot:
    def __init__(self, config, model):
        self.leg, self.weight = 0, 2.0

    def residuals(self, prediction, reference):
        """The squares of these are added to the cost: here, that foot's load in each interval."""
        return self.weight * prediction.forces[:, self.leg, 2]
