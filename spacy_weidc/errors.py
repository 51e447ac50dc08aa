"""Errors that name a cause the user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class WeidcError(ValueError):
    """Bad input. The message is one line, fit to show without a traceback."""


class ConfigError(WeidcError):
    """A setting has a value that can't be used."""


class CorpusError(WeidcError):
    """A text file can't be read, or holds nothing to work with."""


class DecodingError(CorpusError):
    """A file is not in the encoding that it was read with."""

    def __init__(
        self, cause: str, option: str = "--encoding (in a config, corpus.encoding)"
    ) -> None:
        super().__init__(cause, option)
        self.cause, self._option = cause, option

    def __str__(self) -> str:
        return f"{self.cause}; name the file's encoding with {self._option}"


class ModelError(WeidcError):
    """A saved model or checkpoint is missing, damaged or from a later release."""


def require(holds: bool, name: str, value: object, accepted: str) -> None:
    """Reject a setting, showing its value and the accepted range."""
    if not holds:
        raise ConfigError(f"{name} must be {accepted}, not {value!r}")


@contextmanager
def needing_train_extra(purpose: str) -> Iterator[None]:
    """Turn a failed import of torch and its kin into the step that fixes it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise WeidcError(
            f"{purpose} needs {error.name}: install zh-weidc with its train extra"
        ) from error
