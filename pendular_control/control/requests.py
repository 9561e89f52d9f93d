"""The whole-body controller's end of the requests that a bridge passes on."""

from __future__ import annotations

from pendular_control.control.whole_body import WholeBodyController
from pendular_control.core.stop_rule import StopRule


class Requests:
    """They all come from one bridge, so their order is never in doubt."""

    def __init__(self, controller: WholeBodyController) -> None:
        self._controller, self._rule = controller, StopRule()

    def obey(self, service: str, made: float, now: float) -> None:
        """Carry a request out, or raise `RefusedError`."""
        if service == "estop":
            self._rule.check_stop(made)
            self._rule.stop(min(made, now))
            self._controller.estop("stopped by the bridge")
        else:
            self._rule.check(made, now)
            getattr(self._controller, service)()
            self._rule.note_obeyed(service, made)
