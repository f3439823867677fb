"""The linear models."""

import numbers
from typing import Any

import numpy as np

from .sample import to_dense
from .step import Json, Step, get_seed


def select_target(step: Step, values: Any) -> Any:
    """An attribute that is one number, or one for each target."""
    values = np.ravel(values)
    return values[step.target_index if len(values) > 1 else 0]


def get_linear_fields(step: Step, **others: Any) -> Json:
    coef = np.atleast_2d(to_dense(step.model.coef_))[step.target_index]
    return step.get_attributes(coef=coef, intercept=select_target(step, step.model.intercept_), **others)


def convert_linear_regression(step: Step) -> Json:
    rank, singular = getattr(step.model, "rank_", None), getattr(step.model, "singular_", [])
    return step.make_json(
        step.get_options("fit_intercept positive"), get_linear_fields(step, rank=rank, singular=singular)
    )


def convert_ridge(step: Step) -> Json:
    options = step.get_options("fit_intercept positive", alpha=select_target(step, step.model.alpha))
    return step.make_json(options, get_linear_fields(step))


def convert_splitter(cv: Any) -> Json:
    kind = type(cv).__name__
    if isinstance(cv, numbers.Integral):
        return {"type": "KFold", "n_splits": cv}
    if kind == "KFold":
        return {"type": kind, "n_splits": cv.n_splits, "shuffle": cv.shuffle, "random_state": get_seed(cv)}
    if kind == "TimeSeriesSplit":
        return {"type": kind} | {
            name: getattr(cv, name) for name in ("n_splits", "max_train_size", "test_size", "gap")
        }
    return {"type": "LeaveOneOut" if cv is None or kind == "LeaveOneOut" else "custom"}


def convert_ridge_cv(step: Step) -> Json:
    model, alphas = step.model, np.ravel(step.model.alphas)
    scoring = model.scoring if model.scoring in ("r2", "neg_mean_squared_error") else None
    options = step.get_options("fit_intercept", alphas=alphas, scoring=scoring, cv=convert_splitter(model.cv))
    best = {"alpha": select_target(step, model.alpha_), "best_score": select_target(step, model.best_score_)}
    return step.make_json(options, get_linear_fields(step, **best, alphas=alphas, mse_path=[], cv_results=[]))


def get_descent_fields(step: Step, **others: Any) -> Json:
    n_iter, gap = select_target(step, step.model.n_iter_ or 0), select_target(step, step.model.dual_gap_)
    return get_linear_fields(
        step, n_iter=n_iter, dual_gap=gap, converged=n_iter < step.model.max_iter, **others
    )


def convert_elastic_net(step: Step) -> Json:
    ratio_option = "l1_ratio" if step.class_name == "ElasticNet" else ""
    return step.make_json(
        step.get_options(f"alpha {ratio_option} fit_intercept warm_start positive"), get_descent_fields(step)
    )


def convert_elastic_net_cv(step: Step) -> Json:
    model = step.model
    ratios = list(np.ravel(getattr(model, "l1_ratio", 1.0)))
    grids = np.broadcast_to(model.alphas_, (len(ratios), np.shape(model.alphas_)[-1]))
    errors = np.reshape(model.mse_path_, (*grids.shape, -1))
    paths = [{"l1_ratio": ratios[k], "alphas": grids[k], "mse_path": errors[k]} for k in range(len(ratios))]
    best = ratios.index(getattr(model, "l1_ratio_", 1.0))

    options = step.get_options(
        "eps fit_intercept positive", n_alphas=grids.shape[1], cv=convert_splitter(model.cv or 5)
    )
    if np.ndim(model.alphas) > 0:
        options["alphas"] = grids[0]
    if step.class_name == "ElasticNetCV":
        options["l1_ratio"] = ratios
    return step.make_json(options, get_descent_fields(step, alpha=model.alpha_, paths=paths, best_path=best))


def convert_sgd(step: Step) -> Json:
    model = step.model
    option_names = "loss alpha fit_intercept max_iter tol shuffle epsilon eta0 power_t n_iter_no_change"
    options = step.get_options(option_names, penalty=model.penalty or "none", random_state=get_seed(model))
    if model.l1_ratio is not None:
        options["l1_ratio"] = model.l1_ratio
    if model.learning_rate in ("constant", "invscaling", "adaptive"):
        options["learning_rate"] = model.learning_rate
    history = {"n_steps": int(model.t_) - 1, "n_samples_seen": 0, "total_weight": 0, "initial_loss": 0}
    return step.make_json(
        options, get_linear_fields(step, loss_curve=[], converged=model.n_iter_ < model.max_iter, **history)
    )


def convert_huber(step: Step) -> Json:
    model = step.model
    outliers = "".join(np.where(model.outliers_, "1", "0"))
    fitted = get_linear_fields(
        step,
        scale=model.scale_,
        outliers=outliers,
        n_iter=model.n_iter_,
        converged=model.n_iter_ < model.max_iter,
    )
    return step.make_json(step.get_options("epsilon alpha warm_start fit_intercept"), fitted)


def convert_quantile(step: Step) -> Json:
    options = step.get_options("quantile alpha fit_intercept")
    return step.make_json(options, get_linear_fields(step, n_iter=step.model.n_iter_))
