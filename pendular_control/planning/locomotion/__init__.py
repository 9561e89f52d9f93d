"""Standing and stepping. `reference_pass` shows the steps in their order."""
