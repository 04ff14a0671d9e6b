"""Prove the results of three regression models for every number of rows and features, in SymPy alone."""

from sympy import IndexedBase, MatrixSymbol, OneMatrix, Sum, symbols

from derivations import check, equation, grad, log, sigmoid

N, M, i = symbols("N M i", integer=True, positive=True)


def prove(title, left, right, given=()):
    step = check(left, right, given=given)
    print(f"{step.verdict:<7} {title}")
    assert step.verdict == "proved", step.message


# A line through points: both partial derivatives of the squared error.
a, b = symbols("a b")
x, t = IndexedBase("x"), IndexedBase("t")
residual = t[i] - (a * x[i] + b)
error = Sum(residual**2, (i, 1, N))
prove("the partial derivative by the slope", grad(error, a), -2 * Sum(x[i] * residual, (i, 1, N)))
prove("the partial derivative by the intercept", grad(error, b), -2 * Sum(residual, (i, 1, N)))

# Least squares: where the gradient is zero, the normal equation holds.
X, w, y = MatrixSymbol("X", N, M), MatrixSymbol("w", M, 1), MatrixSymbol("y", N, 1)
squares = (y - X * w).T * (y - X * w)
prove("the gradient of least squares", grad(squares, w), 2 * X.T * (X * w - y))
prove("the normal equation", X.T * X * w, X.T * y, given=[equation(grad(squares, w), 0)])

# Logistic regression: the gradient of the cross-entropy.
p, ones = sigmoid(X * w), OneMatrix(N, 1)
cross_entropy = -(y.T * log(p) + (ones - y).T * log(ones - p))
prove("the logistic gradient", grad(cross_entropy, w), X.T * (p - y))

# A false step is refuted, and is false in Python too.
slip = check(grad(cross_entropy, w), X.T * (y - p))
print(f"{slip.verdict:<7} the same with its sign lost, {slip.counterexample}")
assert not slip
