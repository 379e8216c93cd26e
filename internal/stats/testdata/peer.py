"""What SciPy makes of two samples. Every third wait is censored."""

import json
import sys
from typing import Any

import numpy as np
from scipy import stats

a, b = map(np.array, json.loads(sys.argv[1]))


def estimate(statistic: Any, *samples: Any) -> dict[str, float]:
    low, high = stats.bootstrap(samples, statistic, method="percentile", rng=1).confidence_interval
    return {"value": statistic(*samples, axis=-1), "low": low, "high": high}


def iqm(x: Any, axis: int) -> Any:
    return stats.trim_mean(x, 0.25, axis=axis)


def exceeds(x: Any, y: Any, axis: int) -> Any:
    return stats.mannwhitneyu(x, y, axis=axis, method="asymptotic").statistic / (len(a) * len(b))


method = stats.PermutationMethod(np.inf) if len(a) + len(b) <= 60 else "asymptotic"
waits = stats.CensoredData.right_censored(a, np.arange(len(a)) % 3 == 0)
survival = stats.ecdf(waits).sf
bounds = survival.confidence_interval(method="log-log")
falls = np.diff(survival.probabilities, prepend=1) < 0
curve = np.nan_to_num(
    [
        survival.quantiles,
        survival.probabilities,
        bounds.low.probabilities,
        bounds.high.probabilities,
    ]
).T[falls]
result = {
    "iqm": estimate(iqm, a),
    "ratio": estimate(lambda x, y, axis: iqm(x, axis) / iqm(y, axis), a, b),
    "exceeds": estimate(exceeds, a, b),
    "p": stats.mannwhitneyu(a, b, method=method).pvalue,
    "curve": [{"step": int(s), "value": v, "low": low, "high": high} for s, v, low, high in curve],
}
print(json.dumps(result))
