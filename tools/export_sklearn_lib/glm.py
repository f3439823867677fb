"""The generalized linear models."""

import math

import numpy as np

from .linear import get_linear_fields
from .step import Json, Step

FAMILIES = {"PoissonRegressor": ("poisson", 1), "GammaRegressor": ("gamma", 2)}  # With the variance's power.


def get_glm_fields(step: Step, family: str, link: str, power: float) -> Json:
    n_iter = int(np.max(step.model.n_iter_))
    history = {"n_iter": n_iter, "converged": n_iter < step.model.max_iter}
    return get_linear_fields(step, family=family, link=link, power=power, inverse_theta=0, **history)


def convert_fixed_family(step: Step) -> Json:
    family, power = FAMILIES[step.class_name]
    options = step.get_options("alpha fit_intercept warm_start")
    return step.make_json(options, get_glm_fields(step, family, "log", power))


def convert_tweedie(step: Step) -> Json:
    power = step.model.power
    if 0 < power < 1:
        step.reject(f"power is {power} but no distribution has a power between 0 and 1")
    link = "log" if type(step.model._base_loss.link).__name__ == "LogLink" else "identity"
    options = step.get_options("power alpha fit_intercept warm_start")
    if step.model.link != "auto":
        options["link"] = link
    return step.make_json(options, get_glm_fields(step, "tweedie", link, power))


def convert_logistic(step: Step) -> Json:
    model = step.model
    if (classes := model.classes_.tolist()) != [0, 1]:
        step.reject(f"classes_ is {classes!r} but must be [0, 1] or [False, True]")
    penalty = getattr(model, "penalty", "elasticnet")  # If it is set, it overrides C and l1_ratio.
    options = step.get_options(
        "fit_intercept warm_start",
        C=math.inf if penalty is None else model.C,
        l1_ratio={"l1": 1, "l2": 0}.get(penalty or "l2", model.l1_ratio or 0),
    )
    return step.make_json(options, get_glm_fields(step, "binomial", "logit", 0))
