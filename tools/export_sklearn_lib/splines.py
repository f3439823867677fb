"""SplineTransformer."""

import numpy as np

from .columns import Column, Features
from .mantissas import infer_from_values
from .sample import transform_sample
from .step import Json, Step
from .transformers import get_step_precision, make_rounding_fields

MAX_DEGREE = 30


def require_regular_extrapolation(step: Step) -> None:
    """Refuses the cases in which scikit-learn's output is not the extrapolation that it documents."""
    model = step.model
    if model.degree == 0 and model.extrapolation in ("constant", "linear"):
        step.reject(f"extrapolation is {model.extrapolation!r}, which requires a degree of at least 1")
    if model.degree == 1 and model.extrapolation == "linear" and model.n_features_in_ > 1:
        step.reject(
            "with degree 1 and extrapolation 'linear', scikit-learn uses other bounds for each column after "
            "the first; use extrapolation 'continue'"
        )


def convert_spline_transformer(step: Step) -> tuple[Json, Features]:
    model = step.model
    if model.degree > MAX_DEGREE:
        step.reject(f"degree is {model.degree} but must be at most {MAX_DEGREE}")
    require_regular_extrapolation(step)
    knots = np.array([spline.t for spline in model.bsplines_], float)
    if not np.isfinite(knots).all() or (np.diff(knots) < 0).any():
        step.reject("its knots must be finite and ascending")
    widths = np.diff(knots)
    is_degenerate = widths[:, -model.degree - 1] == 0
    if model.extrapolation not in ("error", "periodic"):
        is_degenerate |= widths[:, model.degree] == 0
    if is_degenerate.any():
        step.reject(
            f"column {is_degenerate.argmax()} has a repeated boundary knot, beyond which scikit-learn's "
            "basis does not sum to 1; use fewer or uniform knots, and no constant column"
        )

    settings = step.get_options("degree extrapolation include_bias handle_missing")
    options = step.get_options("n_knots", **settings)
    if isinstance(model.knots, str):
        options["knots"] = model.knots
        for column, bounds in zip(
            step.inputs.columns, knots[:, [model.degree, -model.degree - 1]], strict=True
        ):
            infer_from_values(column, bounds)  # They are the smallest and the largest training value.
    else:
        options["knot_positions"] = np.array(model.knots, float).T

    sample = transform_sample(model, step.inputs.sample)
    precision = get_step_precision(step, sample)
    fitted = step.get_attributes(**settings, knots=knots) | make_rounding_fields(step.inputs, precision)
    column = Column(precision, precision, is_approximate=True, has_explicit_zeros=model.sparse_output)
    outputs = Features([column] * model.n_features_out_, sample, is_sparse=model.sparse_output)
    return step.make_json(options, fitted), outputs
