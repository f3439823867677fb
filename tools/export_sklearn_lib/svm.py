"""SVR."""

from .sample import to_dense
from .step import Json, Step


def convert_svr(step: Step) -> Json:
    model = step.model
    step.require_option("kernel", "linear", "poly", "rbf", "sigmoid")
    kernel = step.get_options("kernel degree coef0")
    is_heuristic = isinstance(model.gamma, str)
    gamma = {"kind": model.gamma, "value": 0} if is_heuristic else {"kind": "value", "value": model.gamma}
    fitted = step.get_attributes("support", **kernel, gamma=model._gamma, converged=model.fit_status_ == 0)
    fitted["n_iter"] = int(model.n_iter_) % 2**32  # libsvm's counter wraps around.
    fitted["support_vectors"] = to_dense(model.support_vectors_)
    fitted["dual_coef"] = to_dense(model.dual_coef_).ravel()
    fitted["intercept"] = model.intercept_[0]
    if model.kernel == "linear":
        fitted["coef"] = to_dense(model.coef_).ravel()
    return step.make_json(
        step.get_options("tol C epsilon shrinking cache_size max_iter", gamma=gamma, **kernel), fitted
    )
