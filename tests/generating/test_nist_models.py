"""NIST's 27 nonlinear regressions, from LaTeX to the certified values."""

import re
from functools import cache

import numpy as np
import pytest

import derivations

RATIONAL_CUBIC = r"\frac{b_1 + b_2 x_i + b_3 x_i^2 + b_4 x_i^3}{1 + b_5 x_i + b_6 x_i^2 + b_7 x_i^3}"
CURVES = {
    "Bennett5": r"b_1 (b_2 + x_i)^{-1/b_3}",
    "BoxBOD Misra1a": r"b_1 (1 - e^{-b_2 x_i})",
    "Chwirut1 Chwirut2": r"\frac{\exp(-b_1 x_i)}{b_2 + b_3 x_i}",
    "DanWood": r"b_1 x_i^{b_2}",
    "ENSO": r"b_1 + b_2 \cos\frac{2\pi x_i}{12} + b_3 \sin\frac{2\pi x_i}{12} + b_5 \cos\frac{2\pi x_i}{b_4}"
    r" + b_6 \sin\frac{2\pi x_i}{b_4} + b_8 \cos\frac{2\pi x_i}{b_7} + b_9 \sin\frac{2\pi x_i}{b_7}",
    "Eckerle4": r"\frac{b_1}{b_2} \exp\left(-\frac{1}{2} \left(\frac{x_i - b_3}{b_2}\right)^2\right)",
    "Gauss1 Gauss2 Gauss3": r"b_1 e^{-b_2 x_i} + b_3 e^{-(x_i - b_4)^2 / b_5^2}"
    r" + b_6 e^{-(x_i - b_7)^2 / b_8^2}",
    "Hahn1 Thurber": RATIONAL_CUBIC,
    "Kirby2": r"\frac{b_1 + b_2 x_i + b_3 x_i^2}{1 + b_4 x_i + b_5 x_i^2}",
    "Lanczos1 Lanczos2 Lanczos3": r"b_1 e^{-b_2 x_i} + b_3 e^{-b_4 x_i} + b_5 e^{-b_6 x_i}",
    "MGH09": r"\frac{b_1 (x_i^2 + b_2 x_i)}{x_i^2 + b_3 x_i + b_4}",
    "MGH10": r"b_1 \exp\left(\frac{b_2}{x_i + b_3}\right)",
    "MGH17": r"b_1 + b_2 e^{-b_4 x_i} + b_3 e^{-b_5 x_i}",
    "Misra1b": r"b_1 \left(1 - (1 + b_2 x_i / 2)^{-2}\right)",
    "Misra1c": r"b_1 \left(1 - (1 + 2 b_2 x_i)^{-1/2}\right)",
    "Misra1d": r"\frac{b_1 b_2 x_i}{1 + b_2 x_i}",
    "Nelson": r"b_1 - b_2 x_i e^{-b_3 z_i}",
    "Rat42": r"\frac{b_1}{1 + e^{b_2 - b_3 x_i}}",
    "Rat43": r"\frac{b_1}{(1 + e^{b_2 - b_3 x_i})^{1/b_4}}",
    "Roszman1": r"b_1 - b_2 x_i - \frac{1}{\pi} \arctan\frac{b_3}{x_i - b_4}",
}
MODELS = {name: curve for names, curve in CURVES.items() for name in names.split()}


@cache
def solver(observed, curve, count):
    note = rf"L = \sum_{{i=1}}^n \left({observed} - \left({curve}\right)\right)^2"
    return derivations.derive(note, wrt=",".join(f"b_{k + 1}" for k in range(count))).lambdify()


def test_every_set_has_a_model(shared):
    assert sorted(MODELS) == sorted(path.stem for path in (shared / "data/nist-nonlinear").glob("*.dat"))


@pytest.mark.parametrize("name", MODELS)
def test_six_digits_from_the_second_start(shared, name):
    text = (shared / f"data/nist-nonlinear/{name}.dat").read_text()
    start, certified = np.array(re.findall(r"^ *b\d+ *= +\S+ +(\S+) +(\S+) +\S+\s*$", text, re.M), float).T
    y, x, *more = np.loadtxt(text.splitlines()[60:], unpack=True)
    module = solver(r"\log y_i" if name == "Nelson" else "y_i", MODELS[name], len(start))
    assert module.fit(x, y, *more, start=start).coef == pytest.approx(certified, rel=1e-6, abs=0)
