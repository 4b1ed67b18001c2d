"""How an answer depends on the entries of a model."""

from exactfg.sensitivity.results import Derivatives, SensitivityFunction, derivatives
from exactfg.sensitivity.tuning import Change, Tuning, tune
from exactfg.sensitivity.varying import vary

__all__ = ["Change", "Derivatives", "SensitivityFunction", "Tuning", "derivatives", "tune", "vary"]
