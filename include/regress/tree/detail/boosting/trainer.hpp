#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "regress/tree/detail/boosting/early_stopping.hpp"
#include "regress/tree/detail/boosting/encoded_input.hpp"
#include "regress/tree/detail/boosting/ensemble.hpp"
#include "regress/tree/detail/boosting/leafwise_grower.hpp"
#include "regress/tree/detail/boosting/objective.hpp"
#include "regress/tree/detail/prune.hpp"

namespace regress::detail::boosting {

/// The boosting iterations of one fit.
template <class Real = double>
class Trainer {
 public:
  /// `data.X` is encoded with `model.encodings`.
  Trainer(const Options& options, const Dataset& data, Ensemble<Real>& model, RowSplit rows, Random& random)
      : options_(options),
        context_(data.context),
        model_(model),
        stops_early_(rows.stops_early),
        constraints_{
            resolve_monotonic_signs(context_, options.monotonic_cst, model.features, model.encodings),
            resolve_interaction_groups(context_, options.interaction_cst, model.features.count)},
        objective_(options, data, rows.training_rows),
        data_(context_, data.X, model.encodings, rows.training_rows, objective_.get_weights(),
              options.max_bins, random),
        training_{RowPartition<Real>(std::move(rows.training_rows))},
        validation_{RowPartition<Real>(std::move(rows.validation_rows))},
        grower_(options, constraints_, data_, training_.partition, objective_.get_derivatives(), random) {}

  /// Sets the remaining members of the model.
  void train() {
    model_.link = objective_.has_log_link() ? Link::log : Link::identity;
    model_.baseline = objective_.get_unscaled_baseline();
    model_.importances = make_zeros<Vector<Real>>(model_.features.count);
    for (RowSet* rows : {&training_, &validation_})
      rows->omitted_loss = objective_.compute_omitted_loss(rows->partition.get_initial_rows());

    ProgressReporter progress(context_, options_.progress, options_.max_iter);
    RowSums total = apply_tree({});
    while (std::ssize(model_.trees) < options_.max_iter && !should_stop()) {
      BinnedTree tree = grower_.grow_tree(objective_.make_leaf_objective(total), total);
      finalize_leaf_values(tree);
      total = apply_tree(tree);
      append_tree(tree);
      progress.advance();
    }
    progress.finish();
    normalize_importances(model_.importances);
    model_.train_score = convert_to_scores(training_.losses);
    model_.validation_score = convert_to_scores(validation_.losses);
    model_.quantize_trees();
  }

 private:
  struct RowSet {
    RowPartition<Real> partition;
    double omitted_loss = 0;
    std::vector<Real> losses = {};  ///< The mean loss before the first tree and after each.
  };

  /// `tol` is absolute as in scikit-learn, but at most `tol` times the initial loss, because it would
  /// otherwise stop every fit on small targets after `n_iter_no_change` trees.
  bool should_stop() const {
    if (!stops_early_) return false;
    const std::vector<Real>& losses = (validation_.losses.empty() ? training_ : validation_).losses;
    const double tolerance = options_.tol * std::min(1 / objective_.unscale_loss(1), losses.front());
    return has_plateaued(losses, options_.n_iter_no_change, tolerance);
  }

  /// The pinball loss has no curvature, so its leaves take the quantile of their residuals (Friedman, 2001).
  void finalize_leaf_values(BinnedTree& tree) const {
    if (objective_.is_quantile()) {
      const RowPartition<Real>& partition = training_.partition;
      parallel_for_with<std::vector<WeightedValue>>(
          tree.size(), should_parallelize(20 * tree[0].sums.count), [&](Index node, auto& residuals) {
            if (!tree[node].is_leaf()) return;
            residuals.clear();
            for (Index shard = 0; shard < partition.get_shard_count(); ++shard)
              objective_.append_residuals(partition.get_rows(node, shard), residuals);
            tree[node].value = objective_.find_residual_quantile(residuals);
          });
      enforce_monotonicity(tree, constraints_.monotonic_signs);
    }
    for (BinnedNode& node : tree) node.value = compute_leaf_step(options_, node.value);
  }

  /// Adds `tree`, which may be empty, to all rows, and returns the new sums of the training rows.
  RowSums apply_tree(const BinnedTree& tree) {
    if (!validation_.partition.get_initial_rows().empty()) {
      validation_.partition.resize(std::max<Index>(tree.size(), 1));
      update_rows(tree, validation_, true);
    }
    return update_rows(tree, training_, false);
  }

  RowSums update_rows(const BinnedTree& tree, RowSet& rows, bool needs_partitioning) {
    RowPartition<Real>& partition = rows.partition;
    const auto update_shard = [&](Index shard, Scratch&) {
      for (Index i = 0; i < tree.size(); ++i) {
        const BinnedNode& node = tree[i];
        if (node.is_leaf()) {
          objective_.add_to_sums(partition.get_rows(i, shard), node.value);
        } else if (needs_partitioning) {
          partition.split_shard(shard, i, node.left, data_.get_column_codes(node.split.feature),
                                node.split.goes_right);
        }
      }
      return objective_.evaluate(partition.get_initial_rows(shard));
    };
    const Evaluation total =
        parallel_reduce(partition.get_shard_count(),
                        should_parallelize(5 * static_cast<double>(partition.get_initial_rows().size())),
                        update_shard, [](Evaluation& sum, const Evaluation& term) { sum = sum + term; });
    rows.losses.push_back((total.loss + rows.omitted_loss) / total.weight);
    return total.sums;
  }

  void append_tree(const BinnedTree& tree) {
    model_.trees.push_back(make_tree_structure(tree, data_, objective_.get_value_scale()));
    const auto has_finite_value = [](const TreeNode& node) { return is_finite(node.value); };
    if (!is_finite(training_.losses.back()) ||
        !std::ranges::all_of(model_.trees.back().nodes, has_finite_value)) {
      fail<ConvergenceError>(context_, "the fit overflows at tree ", model_.trees.size(),
                             "; reduce learning_rate, or scale y down");
    }
    for (const BinnedNode& node : tree) {
      if (!node.is_leaf()) model_.importances[node.split.feature] += node.gain;
    }
  }

  Vector<Real> convert_to_scores(const std::vector<Real>& losses) const {
    Vector<Real> scores(std::ssize(losses));
    std::ranges::transform(losses, scores.data(),
                           [&](double loss) { return -objective_.unscale_loss(loss); });
    return scores;
  }

  const Options& options_;
  ErrorContext context_;
  Ensemble<Real>& model_;
  bool stops_early_;
  Constraints constraints_;
  Objective<Real> objective_;
  BinnedData<Real> data_;
  RowSet training_;
  RowSet validation_;
  LeafwiseGrower<Real> grower_;
};

/// Fits a model. If `table` is not null it holds the features, and `data.X` has only their shape and names.
template <class Real = double>
Ensemble<Real> fit_ensemble(const Options& options, const Dataset& data, const Table* table) {
  const ErrorContext context = data.context;
  check_options(context, options);
  if (data.X.rows() > max_tree_rows)
    fail(context, "X is ", format_shape(data.X), "; the limit is ", max_tree_rows, " rows");
  check_allocation_size(context, "the binned X", data.X.rows(), data.X.cols());

  Ensemble<Real> model{get_features(data.X)};
  const CategoricalFeatures& listed = options.categorical_features;
  std::optional<TrainingTable> columns;
  std::optional<EncodedInput<Real>> encoded;
  if (table != nullptr || !listed.indices.empty() || !listed.names.empty()) {
    columns = table != nullptr ? make_training_table(context, *table) : make_training_table(context, data.X);
    model.encodings = fit_encodings<Real>(context, options, *columns, data.weights);
    encoded.emplace(context, columns->table, model.features, model.encodings);
  }
  Random random(options.random_state);
  RowSplit rows = split_rows<Real>(options, data, random);
  Trainer<Real>(options, {context, encoded ? **encoded : data.X, data.Y, data.weights}, model,
                std::move(rows), random)
      .train();
  return model;
}

#ifdef REGRESS_COMPILED
extern template Ensemble<> fit_ensemble(const Options&, const Dataset&, const Table*);
#endif

}  // namespace regress::detail::boosting
