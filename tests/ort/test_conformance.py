"""ONNX's own back-end tests. Saltern leaves weights that are inputs alone, so those become constants."""

import copy
from importlib import import_module

import numpy as np
import pytest
from graphs import with_saltern
from onnx import numpy_helper
from onnx.backend.test.case import node

MODULES = {
    "conv": "convolution",
    "convtranspose": "deconvolution",
    "lrn": "lrn",
    "col2im": "col2vol",
    "deformconv": "deformable_convolution",
}


def cases_of(module):
    """Importing a module adds its cases to the list. To collect every operator's would take a minute."""
    before = len(node._NodeTestCases)
    import_module(f"{node.__name__}.{module}")
    return node._NodeTestCases[before:]


CASES = [
    pytest.param(case, operator, id=case.name)
    for module, operator in MODULES.items()
    for case in cases_of(module)
]


def test_each_operator_has_its_cases():
    assert {each.values[1] for each in CASES} == set(MODULES.values())
    assert len(CASES) >= 28


@pytest.mark.parametrize(("case", "operator"), CASES)
def test_saltern_passes(case, operator, passes):
    for inputs, expected in case.data_sets:
        model = copy.deepcopy(case.model)
        feed = {port.name: each for port, each in zip(model.graph.input, inputs, strict=True)}
        while operator in ("convolution", "deconvolution") and len(model.graph.input) > 1:
            name = model.graph.input.pop().name
            model.graph.initializer.append(numpy_helper.from_array(feed.pop(name), name))
        (actual,) = with_saltern(model).run(None, feed)
        np.testing.assert_allclose(actual, expected[0], rtol=case.rtol, atol=case.atol, strict=True)
        assert [each.split()[0] for each in passes()] == [operator] * (actual.dtype == np.float32)
