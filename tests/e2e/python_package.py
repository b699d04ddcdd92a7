"""The package cmg_labels: the checkout's, or with CMG_INSTALLED set, the one that Python has."""

import importlib
import os
import sys

import numpy as np

from harness import ROOT

if "CMG_INSTALLED" not in os.environ:
    sys.path.insert(0, str(ROOT / "scripts"))
package = importlib.import_module("cmg_labels")
Catalog, Labels, Mode = package.Catalog, package.Labels, package.Mode


def same_bits(actual, expected):
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(actual, expected)
    if actual.dtype.kind == "f":
        assert (np.signbit(actual) == np.signbit(expected))[~np.isnan(actual)].all()
