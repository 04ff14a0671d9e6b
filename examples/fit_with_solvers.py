"""Fit a line and a classifier to simulated laps: python examples/fit_with_solvers.py"""

import numpy as np
import pandas as pd

from solvers import linear, logistic

rng = np.random.default_rng(0)
laps = pd.DataFrame({"fuel": rng.uniform(5, 100, 500), "tyre_age": rng.integers(1, 30, 500)})
seconds = 82 + 0.03 * laps["fuel"] + 0.05 * laps["tyre_age"] + rng.normal(0, 0.2, 500)
pitted = rng.random(500) < 1 / (1 + np.exp(5 - 0.2 * laps["tyre_age"]))

pace = linear.fit(laps, seconds)
print(pace.summary())

stops = logistic.fit(laps[["tyre_age"]], pitted)
print("Chance of a stop on tyres 10 and 25 laps old:")
print(stops.predict(pd.DataFrame({"tyre_age": [10, 25]})))
