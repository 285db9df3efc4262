"""Assessment models as text: tables, scores, calibration and item fit, on pandas frames.

>>> model = pnet.load("model.pnet")
>>> scores = model.score(pandas.read_csv("responses.csv"))
"""

from ._library import Diagnostic, Error, FileError, Note, PnetWarning, UsageError, version
from ._model import Assessment, Chart, Fit, Model, Node, load, loads

__version__ = version()
__all__ = [
    "Assessment",
    "Chart",
    "Diagnostic",
    "Error",
    "FileError",
    "Fit",
    "Model",
    "Node",
    "Note",
    "PnetWarning",
    "UsageError",
    "load",
    "loads",
]
