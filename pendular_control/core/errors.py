"""The errors that the package raises on purpose."""


class InputError(ValueError):
    """An argument, setting or file is unusable. The message names it and says why."""


class RefusedError(RuntimeError):
    """A request is well formed but cannot be granted now. The message gives the reason."""
