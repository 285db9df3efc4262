"""pnet.h through ctypes, which releases the GIL for each call."""

import ctypes
import inspect
import json
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_bool, c_char_p, c_double, c_int, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd

Progress = Callable[[float], object]
PROGRESS = ctypes.CFUNCTYPE(c_bool, c_void_p, c_double)

# Each function's result and number of parameters, which are all pointers.
SIGNATURES = {
    "version": (c_char_p, 0),
    "free": (None, 1),
    "run_free": (None, 1),
    "run_on_progress": (None, 3),
    "run_cancel": (None, 1),
    "run_status": (c_int, 1),
    "run_messages": (c_char_p, 1),
    "run_diagnostics": (c_char_p, 1),
    "frame_free": (None, 1),
    "compile": (c_void_p, 3),
    "model_free": (None, 1),
    "serialize": (c_void_p, 1),
    "deserialize": (c_void_p, 2),
    "describe": (c_void_p, 1),
    "table": (c_void_p, 3),
    "parameters": (c_void_p, 2),
    "plot": (c_void_p, 4),
    "score": (c_void_p, 4),
    "simulate": (c_void_p, 3),
    "server_new": (c_void_p, 3),
    "server_free": (None, 1),
    "query": (c_char_p, 2),
    "fit": (c_void_p, 4),
    "calibration_free": (None, 1),
    "calibration_json": (c_void_p, 1),
    "calibration_summary": (c_void_p, 1),
    "calibration_covariance": (c_void_p, 2),
    "calibration_model": (c_void_p, 2),
    "calibration_save": (c_bool, 4),
    "assess": (c_void_p, 4),
    "assessment_free": (None, 1),
    "assessment_json": (c_void_p, 1),
    "assessment_summary": (c_void_p, 1),
    "assessment_page": (c_void_p, 3),
}


def _open_library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(str(Path(__file__).with_name("libpnet.so")))
    except OSError as error:
        needs = "pnet needs the system's GLib, GSL, SLEEF, Jansson, libcsv and zlib"
        raise ImportError(f"{error}; {needs}") from error
    for name, (result, count) in SIGNATURES.items():
        function = getattr(library, f"pnet_{name}")
        function.restype, function.argtypes = result, [c_void_p] * count
    library.pnet_run_new.restype, library.pnet_run_new.argtypes = c_void_p, [c_int]
    return library


lib = _open_library()


def version() -> str:
    return str(lib.pnet_version().decode())


@dataclass(frozen=True)
class Diagnostic:
    """One message. For responses in a frame, `file` is "data" and `line` the row, from 1."""

    severity: str
    code: str
    message: str
    hint: str | None
    file: str | None
    line: int  # these two are 0 where they are not known
    column: int


class Error(Exception):
    """A mistake in a model or in responses, in the words of the commands."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)


class UsageError(Error, ValueError):
    """A wrong option, or a name that the model lacks."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class PnetWarning(UserWarning):
    """Something that is probably a mistake."""


class Note(PnetWarning):
    """Something to know, such as the items that have no column."""


ERRORS = {1: Error, 2: UsageError, 3: FileError}  # by pnet_status


class Handle:
    """Something that the library made, and that goes with this object."""

    def __init__(self, address: int, free: Callable[[int], None]) -> None:
        self.address, self._free = address, free
        self._as_parameter_ = c_void_p(address)

    def __del__(self) -> None:
        self._free(self.address)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a fit or an assessment cannot be pickled; its model and its frames can")


def text_of(text: Handle) -> str:
    return ctypes.string_at(text.address).decode(errors="replace")


def take_text(address: int) -> str:
    return text_of(Handle(address, lib.pnet_free))


def c_text(text: str | bytes) -> bytes:
    """What is not valid Unicode is left for the library to refuse."""
    encoded = text if isinstance(text, bytes) else text.encode(errors="surrogatepass")
    if b"\0" in encoded:
        raise UsageError("a text holds a NUL character")
    return encoded


def _plain(value: object) -> object:
    if isinstance(value, (np.generic, np.ndarray, pd.Index, pd.Series)):
        return value.tolist()
    if isinstance(value, (set, frozenset, range)):
        return list(value)
    raise TypeError(f"pnet takes texts, numbers and lists of them, not {value!r}")


def c_json(values: Mapping[str, object]) -> bytes:
    return json.dumps(values, default=_plain, allow_nan=False).encode()


def _warn_caller(message: str, category: type[Warning]) -> None:
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


class Run(Handle):
    """One call. It raises the call's errors, and warns of the rest unless it is `quiet`."""

    def __init__(self, threads: int | None = None, quiet: bool = False) -> None:
        super().__init__(lib.pnet_run_new(threads or 0), lib.pnet_run_free)
        self._quiet = quiet
        if threads is not None and threads < 1:
            raise UsageError("'threads' takes a number from 1 up, or None for all cores")

    def call(self, function: Any, free: Any, *arguments: object) -> Handle:
        result = Handle(function(self, *arguments), free)
        self.report()
        return result

    def call_long(
        self, function: Any, free: Any, progress: Progress | None, *arguments: object
    ) -> Handle:
        """The same for work that Ctrl-C, or an exception in `progress`, cancels."""
        raised: list[BaseException] = []

        def tell(_: object, done: float) -> bool:
            try:
                assert progress
                progress(done)
            except BaseException as error:  # it cannot pass through C
                raised.append(error)
            return not raised

        def work() -> Handle:
            callback = PROGRESS(tell) if progress else None
            lib.pnet_run_on_progress(self, callback, None)
            return Handle(function(self, *arguments), free)

        on_main = threading.current_thread() is threading.main_thread()
        result = self._wait_for(work) if on_main else work()
        if raised:
            raise raised[0]
        self.report()
        return result

    # Python handles signals only while its main thread runs Python, and in a callback from C it
    # would swallow the KeyboardInterrupt.
    def _wait_for(self, work: Callable[[], Handle]) -> Handle:
        with ThreadPoolExecutor(1) as pool:
            try:
                return pool.submit(work).result()
            except BaseException:
                lib.pnet_run_cancel(self)
                raise

    def report(self) -> None:
        status, messages = lib.pnet_run_status(self), lib.pnet_run_messages(self)
        if not status and (self._quiet or not messages):
            return
        text = messages.decode(errors="replace").rstrip().removeprefix("pnet: error: ")
        text = text.removesuffix(" [call]")
        diagnostics = [
            Diagnostic(*(entry[key] for key in Diagnostic.__dataclass_fields__))
            for entry in json.loads(lib.pnet_run_diagnostics(self))
        ]
        if status:
            raise ERRORS.get(status, Error)(text, diagnostics)
        only_notes = all(one.severity == "note" for one in diagnostics)
        _warn_caller(text, Note if only_notes else PnetWarning)
