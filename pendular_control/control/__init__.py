"""From a `State` and a `Plan` to a `JointCommand`: the whole-body QP and the modes."""
