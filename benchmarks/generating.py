"""Time a generated solver beside SciPy, and the commands beside `import sympy`.

python benchmarks/generating.py
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import optimize
from threadpoolctl import threadpool_limits

import derivations

ROWS, COLUMNS, DELTA = 1_000_000, 20, 1.0
# SciPy is timed at the loosest of these tolerances that gives it this many digits.
ENOUGH_DIGITS = 7
TOLERANCES = (1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10)
SHAPES = r"Let $\mathbf{x}_i \in \mathbb{R}^p$ and $\mathbf{w} \in \mathbb{R}^p$. "
SCORE = r"\mathbf{x}_i^\top \mathbf{w}"
NOTES = {
    "pseudo-Huber": (rf"\sum_{{i=1}}^n \delta^2 (\sqrt{{1 + ((y_i - {SCORE}) / \delta)^2}} - 1)", "w"),
    "ridge": (rf"\sum_{{i=1}}^n (y_i - {SCORE} - b)^2 + \lambda \|\mathbf{{w}}\|^2", "w,b"),
    "logistic": (rf"\sum_{{i=1}}^n \log(1 + e^{{-y_i {SCORE}}})", "w"),
    "softmax": (
        r"\sum_{i=1}^n (\log \sum_{k=1}^K e^{\mathbf{v}_k^\top \mathbf{x}_i}"
        r" - \sum_{k=1}^K y_{ik} \mathbf{v}_k^\top \mathbf{x}_i)",
        "v",
    ),
    "Gaussian": (r"n \log s + \frac{1}{2 s^2} \sum_{i=1}^n (y_i - m)^2", "m,s"),
    "growth curve": (r"\sum_{i=1}^n (y_i - a / (1 + e^{b - c t_i}))^2", "a,b,c"),
}


def fastest(job: Callable[..., Any], *arguments: Any, **options: Any) -> float:
    times = []
    for _ in range(3):
        began = time.perf_counter()
        job(*arguments, **options)
        times.append(time.perf_counter() - began)
    return min(times)


def pseudo_huber(correlation: float) -> None:
    rng = np.random.default_rng(0)
    lags = np.abs(np.subtract.outer(np.arange(COLUMNS), np.arange(COLUMNS)))
    X = rng.normal(size=(ROWS, COLUMNS)) @ np.linalg.cholesky(correlation**lags).T
    y = X @ rng.normal(size=COLUMNS) + rng.standard_t(2, ROWS)

    def mean_loss_and_gradient(w: Any) -> tuple[float, Any]:
        residual = (y - X @ w) / DELTA
        root = np.sqrt(1 + residual * residual)
        return DELTA**2 * (root.mean() - 1), -DELTA / ROWS * (X.T @ (residual / root))

    def with_scipy(method: str, tolerance: float) -> Any:
        options: Any = {"gtol": tolerance} | ({"ftol": 0} if method == "L-BFGS-B" else {})
        return optimize.minimize(
            mean_loss_and_gradient, np.zeros(COLUMNS), jac=True, method=method, options=options
        ).x

    exact = optimize.root(lambda w: mean_loss_and_gradient(w)[1], with_scipy("L-BFGS-B", 1e-8), tol=1e-15).x

    def digits(w: Any) -> float:
        return float(-np.log10(np.abs(w - exact).max() / np.abs(exact).max()))

    solver = derivations.derive(*NOTES["pseudo-Huber"]).lambdify()
    ours = fastest(solver.fit, X, y, delta=DELTA)
    print(f"pseudo-Huber, {ROWS:,} x {COLUMNS}, neighbouring columns correlated {correlation}")
    print(f"  {'generated':14}{ours:6.3f} s {digits(solver.fit(X, y, delta=DELTA).coef):5.1f} digits")
    for method in ("L-BFGS-B", "BFGS"):
        for tolerance in TOLERANCES:
            if (reached := digits(with_scipy(method, tolerance))) >= ENOUGH_DIGITS:
                break
        theirs = fastest(with_scipy, method, tolerance)
        print(f"  {method:14}{theirs:6.3f} s {reached:5.1f} digits {theirs / ours:5.1f}x")


def commands(folder: Path) -> None:
    def process(*arguments: Any) -> float:
        return fastest(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)

    unit = process("-c", "import sympy")
    print(f"whole processes, in units of `import sympy` ({unit:.2f} s)")
    program = Path(sys.executable).with_name("derivations")
    for name, (loss, wrt) in NOTES.items():
        (folder / "note.md").write_text(f"{SHAPES}\n\n$$L = {loss}$$\n", encoding="utf-8")
        asked = (folder / "note.md", "--loss", "L", "--wrt", wrt)
        derive = process(program, "derive", *asked)
        generate = process(program, "generate", *asked, "-o", folder / "solver.py")
        print(f"  {name:14}derive {derive / unit:4.1f}x   generate {generate / unit:4.1f}x")


if __name__ == "__main__":
    for threads in (None, 1):
        print("one thread" if threads else "all cores")
        with threadpool_limits(threads):
            for correlation in (0.0, 0.5, 0.9):
                pseudo_huber(correlation)
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch))
