"""Any classifier of scikit-learn as a model of the type `command`.

Usage: python3 scikit_learn.py sklearn.svm.SVC

The model's parameters go to the estimator. It serves one fit, or with `reuse = true` many.
"""

import json
import sys
from importlib import import_module
from typing import Any

import numpy as np


def answer(kind: Any, request: dict[str, Any]) -> dict[str, Any]:
    training, labels, test = (np.load(request[name]) for name in ("training", "labels", "test"))
    estimator = kind(**request["setting"])
    if estimator.get_params().get("random_state", 0) is None:
        estimator.set_params(random_state=request["seed"])
    estimator.fit(training, labels)

    scores = None
    if hasattr(estimator, "predict_proba"):
        scores = estimator.predict_proba(test).tolist()
    elif hasattr(estimator, "decision_function"):
        values = estimator.decision_function(test)
        scores = (np.c_[-values, values] if values.ndim == 1 else values).tolist()
    return {"predictions": estimator.predict(test).tolist(), "scores": scores}


def main(name: str) -> None:
    module, _, attribute = name.rpartition(".")
    kind = getattr(import_module(module), attribute)
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = answer(kind, request)
        except (TypeError, ValueError) as error:
            reply = {"error": str(error)}
        print(json.dumps({"id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
