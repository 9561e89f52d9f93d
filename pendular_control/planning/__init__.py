"""From a `State` and a `Command` to a `Plan`: gait, footholds, swings and forces."""
