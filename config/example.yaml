# A settings file needs only the keys that it changes. docs/settings.md lists them all.
/**:
  ros__parameters:
    planner:
      alpha: 300
    gait.body_height: 0.27
    command.max_forward: 1.5
