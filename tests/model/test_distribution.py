import pickle

import numpy as np
import pytest
import sympy
from sympy import Rational

import exactfg as fg

JOINT = fg.query(fg.example("voting"), "Party", "Voting")


def test_keys_run_with_the_last_variable_fastest():
    assert list(JOINT)[:2] == [("Democrats", "InPerson"), ("Democrats", "Postal")]
    assert (
        JOINT["Democrats", "Postal"]
        == JOINT[{"Voting": "Postal", "Party": "Democrats"}]
        == Rational(737, 2000)
    )


def test_it_behaves_as_a_mapping():
    assert ("Democrats", "Postal") in JOINT
    assert "Democrats" not in JOINT
    assert JOINT.get(("Greens", "Postal")) is None
    assert dict(JOINT) == JOINT == pickle.loads(pickle.dumps(JOINT))
    assert all(isinstance(value, sympy.Rational) for value in JOINT.values())


def test_it_converts_to_numpy_pandas_and_a_factor():
    assert JOINT.to_numpy()[1, 0] == JOINT.to_factor()["Republicans", "InPerson"] == Rational(429, 2500)
    assert JOINT.to_numpy(float)[1, 0] == JOINT.to_pandas(float)["Republicans", "InPerson"] == 0.1716
    assert np.array(JOINT, float)[1, 0] == 0.1716
    assert JOINT.to_pandas().index.names == ["Party", "Voting"]
    assert fg.query(fg.example("voting"), "Age").to_pandas()["Old"] == Rational(2, 5)


def test_a_misspelt_variable_among_the_marginals_is_named():
    with pytest.raises(fg.UnknownName, match="Did you mean Party"):
        fg.marginals(fg.example("voting"))["party"]
