"""MLPRegressor."""

from .step import Json, Step, get_seed

MAX_LAYER_UNITS = 4096


def convert_mlp(step: Step) -> Json:
    model = step.model
    step.require_option("loss", "squared_error")  # The Poisson loss ends in an exponential.
    sizes = [len(intercept) for intercept in model.intercepts_[:-1]]
    if max(sizes, default=0) > MAX_LAYER_UNITS:
        step.reject(f"hidden_layer_sizes is {sizes} but a layer has at most {MAX_LAYER_UNITS} units")
    layers = [{"coef": coef, "intercept": model.intercepts_[k]} for k, coef in enumerate(model.coefs_)]
    layers[-1] = {name: values[..., [step.target_index]] for name, values in layers[-1].items()}
    option_names = (
        "activation alpha learning_rate_init max_iter shuffle tol early_stopping validation_fraction"
    )
    options = step.get_options(
        f"{option_names} beta_1 beta_2 epsilon", hidden_layer_sizes=sizes, random_state=get_seed(model)
    )
    options |= {"n_iter_no_change": min(model.n_iter_no_change, 2**53), "standardize": False}
    if model.batch_size != "auto":
        options["batch_size"] = model.batch_size
    curves = {name: getattr(model, name + "_", None) or [] for name in ("loss_curve", "validation_scores")}
    converged = model.n_iter_ < model.max_iter
    fitted = step.get_attributes(
        "", activation=model.activation, layers=layers, converged=converged, **curves
    )
    return step.make_json(options, fitted)
