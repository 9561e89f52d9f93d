"""The errors that the package raises on purpose."""


class InputError(ValueError):
    """An argument, setting or file is unusable. The message names it and says why."""


class InputWarning(UserWarning):
    """A file is used, but a part of it is doubtful or is left out."""


class RefusedError(RuntimeError):
    """A request is well formed but cannot be granted now. The message gives the reason."""
