#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include "regress/core/signed_index.hpp"
#include "regress/estimator/estimator_calls.hpp"
#include "regress/model_selection/cv_options.hpp"
#include "regress/model_selection/detail/classifier_output.hpp"
#include "regress/model_selection/detail/fold_context.hpp"
#include "regress/model_selection/detail/fold_data.hpp"
#include "regress/solvers/sparse/source.hpp"

namespace regress::detail {

/// Fits copies of models of type `Model` on the folds of one data set. It must not outlive its arguments.
template <class Model, class XData>
class CrossValidation {
  static_assert(check_regressor<Model>());

 public:
  using Prediction = std::conditional_t<target_kind<Model> == Targets::one, Vec, Mat>;

  template <class YData>
  CrossValidation(ErrorContext context, const XData& X, const YData& y, const CvOptions& options,
                  Scored scored)
      : X_(X),
        options_(options),
        placeholder_(make_placeholder(X)),
        input_(options.sample_weight
                   ? DatasetInput(context, get_input(), y, *options.sample_weight, target_kind<Model>)
                   : DatasetInput(context, get_input(), y, Weights(), target_kind<Model>)),
        folds_(*input_, options.cv.make_folds(context, (*input_).X.rows()), scored) {
    require_finite(context, folds_.data().target_name(), folds_.data().Y);
  }

  Index target_count() const { return folds_.data().Y.cols(); }
  const Folds& folds() const { return folds_.folds(); }

  /// Calls `consume(candidate, fold, test, prediction)` for each model and fold, in parallel.
  template <class Consume>
  void predict(SignedSpan<const Model> models, const Consume& consume) const {
    ProgressReporter reporter(context(), options_.progress, models.size() * folds_.size());
    if constexpr (is_linear) {
      const bool reads_rows_repeatedly = models.size() > 1 || !folds().test(0).is_contiguous();
      if (reads_rows_repeatedly && can_interleave(folds_.data().X, folds())) {
        constexpr Index group_size = 16;  // Bounds the number of predictions in memory.
        const Range all{0, models.size()};
        for (Index k = 0; k < all.chunk_count(group_size); ++k)
          predict_interleaved(models, all.chunk(k, group_size), consume, reporter);
        return;
      }
    }
    for_each_test(models, reporter,
                  [&](Index candidate, Index fold, const Model& model, const Subset& test, const auto& X) {
                    consume(candidate, fold, test,
                            Prediction(call_predict(context(), model, X).template cast<double>()));
                  });
  }

  /// One row per model and one column per fold. The scores of several targets are averaged. Without a scorer,
  /// it is the model's own `score`.
  Mat compute_scores(SignedSpan<const Model> models) const {
    const Scorer scorer = options_.scoring ? *options_.scoring : Scorer(r2_score);
    Mat result(models.size(), folds_.size());
    const auto score = [&](Index candidate, Index fold, const Subset& test, const Prediction& prediction) {
      const auto truth = materialize<Prediction>(context(), "y", (*test).Y);
      double total = 0;
      for (Index k = 0; k < target_count(); ++k)
        total += scorer.compute_score(context(), truth.col(k), prediction.col(k), (*test).weights);
      result(candidate, fold) = total / static_cast<double>(target_count());
    };
    ProgressReporter reporter(context(), options_.progress, result.size());
    if constexpr (requires { requires Model::has_own_score; }) {
      if (!options_.scoring) {
        for_each_test(
            models, reporter,
            [&](Index candidate, Index fold, const Model& model, const Subset& test, const auto& X) {
              result(candidate, fold) = model.score(X, (*test).Y, (*test).weights);
            });
        return result;
      }
    }
    if constexpr (predicts_classes<Model>()) {
      if (scorer.get_input() != MetricInput::prediction) {
        for_each_test(
            models, reporter,
            [&](Index candidate, Index fold, const Model& model, const Subset& test, const auto& X) {
              score(candidate, fold, test,
                    Prediction(compute_classifier_output(context(), model, X, scorer.get_input())));
            });
        return result;
      }
    }
    predict(models, score);
    return result;
  }

  /// `model`, fitted on all rows.
  Model refit(Model model) const {
    const Dataset& data = folds_.data();
    if constexpr (passes_table) {
      fit_regressor(context(), model, X_, data.Y, data.weights);
    } else {
      fit_subset(model, folds_.all());
    }
    return model;
  }

 private:
  static constexpr bool passes_table = ReadsTables<Model> && NamedColumns<XData>;

  static constexpr bool is_linear = requires(const Model& model, const Dataset& data) {
    model.fit_each(data);
    model.coef();
  };

  /// A table may contain text, so a placeholder of the same shape is used to validate y and the weights.
  static OwnedSource make_placeholder([[maybe_unused]] const XData& X) {
    if constexpr (passes_table) {
      return make_element_source<Order::by_columns>(X.rows(), std::ssize(X.names()),
                                                    [](Index, Index) { return 0; });
    } else {
      return nullptr;
    }
  }

  ErrorContext context() const { return folds_.data().context; }

  const auto& get_input() const {
    if constexpr (passes_table) {
      return *placeholder_;
    } else {
      return X_;
    }
  }

  void fit_subset(Model& model, const Subset& subset) const {
    const Dataset data = *subset;
    if constexpr (requires { model.fit_dataset(data); }) {
      model.fit_dataset(data);
    } else {
      fit_regressor(context(), model, data.X, data.Y, data.weights);
    }
  }

  Model fit_fold(Model model, Index fold) const {
    const Subset train = folds_.train(fold);
    if constexpr (passes_table) {
      fit_regressor(context(), model, X_.take(train.rows().indices()), (*train).Y, (*train).weights);
    } else {
      fit_subset(model, train);
    }
    return model;
  }

  /// Calls `visit(candidate, fold, fitted_model, test, test_X)` for each model and fold, in parallel.
  template <class Visit>
  void for_each_test(SignedSpan<const Model> models, ProgressReporter& reporter, const Visit& visit) const {
    for_each_fit(models, {0, models.size()}, &reporter, [&](Index candidate, Index fold) {
      const Model model = fit_fold(models[candidate], fold);
      const Subset test = folds_.test(fold);
      if constexpr (passes_table) {
        visit(candidate, fold, model, test, X_.take(test.rows().indices()));
      } else {
        visit(candidate, fold, model, test, (*test).X);
      }
    });
  }

  /// `predict` for the range `candidates`. Linear models are small, so all are fitted first, and one pass
  /// over the rows computes all predictions.
  template <class Consume>
  void predict_interleaved(SignedSpan<const Model> models, Range candidates, const Consume& consume,
                           ProgressReporter& reporter) const {
    SignedVector<std::pair<Model, Prediction>> results(candidates.size * folds_.size());
    const auto result = [&](Index candidate, Index fold) -> auto& {
      return results[(candidate - candidates.first) * folds_.size() + fold];
    };
    for_each_fit(models, candidates, &reporter, [&](Index candidate, Index fold) {
      result(candidate, fold) = {fit_fold(models[candidate], fold), Prediction(folds().test(fold).size())};
    });
    const InterleavedFolds<> pass(folds_.data(), folds());
    parallel_for_with<Scratch>(pass.chunk_count(), options_.parallel, [&](Index chunk, Scratch& scratch) {
      pass.for_each_tile(chunk, scratch, [&](Index fold, Range rows) {
        const TileSource X((*pass.test(fold)).X.tile(rows, scratch));
        for (Index candidate = candidates.first; candidate < candidates.end(); ++candidate) {
          run_in_fold_context(folds_.data(), fold, candidate, models.size(), [&] {
            auto& [model, prediction] = result(candidate, fold);
            prediction.segment(rows.first, rows.size) = model.predict(X).template cast<double>();
          });
        }
      });
    });
    for_each_fit(models, candidates, nullptr, [&](Index candidate, Index fold) {
      consume(candidate, fold, pass.test(fold), result(candidate, fold).second);
    });
  }

  /// Calls `run_fold(candidate, fold)` for each pair in parallel, and advances `reporter` unless it is null.
  void for_each_fit(SignedSpan<const Model> models, Range candidates, ProgressReporter* reporter,
                    FunctionRef<void(Index, Index)> run_fold) const {
    const auto run = [&](Index task) {
      const Index candidate = candidates.first + task / folds_.size();
      const Index fold = task % folds_.size();
      run_in_fold_context(folds_.data(), fold, candidate, models.size(), [&] { run_fold(candidate, fold); });
      if (reporter != nullptr) reporter->advance();
    };
    // The first fit of a linear model computes the shared moments, which needs all threads.
    constexpr Index serial_count = is_linear ? 1 : 0;
    if constexpr (is_linear) run(0);
    parallel_for(candidates.size * folds_.size() - serial_count, options_.parallel,
                 [&](Index task) { run(task + serial_count); });
  }

  const XData& X_;
  const CvOptions& options_;
  OwnedSource placeholder_;
  DatasetInput input_;
  FoldData<> folds_;
};

/// `options` with the positional argument `sample_weight` stored in it.
template <class WData>
CvOptions add_sample_weight(ErrorContext context, CvOptions options, const WData& sample_weight) {
  if constexpr (!std::is_same_v<WData, Weights>) {
    options.sample_weight = read_vector(context, "sample_weight", sample_weight);
  } else if (sample_weight.braced_values) {
    options.sample_weight = read_vector(context, "sample_weight", *sample_weight.braced_values);
  }
  return options;
}

}  // namespace regress::detail
