"""The package cmg_labels: the installed one if this Python has it, or else the checkout's."""

import importlib
import sys

import numpy as np

from harness import ROOT

sys.path.append(str(ROOT / "scripts"))
package = importlib.import_module("cmg_labels")
Catalog, Labels, Mode = package.Catalog, package.Labels, package.Mode


def same_bits(actual, expected):
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(actual, expected)
    if actual.dtype.kind == "f":
        assert (np.signbit(actual) == np.signbit(expected))[~np.isnan(actual)].all()
