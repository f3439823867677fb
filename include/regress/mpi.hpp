#pragma once

// Fits on data that is spread over many machines. Link regress::mpi.
// Call MPI_Init_thread with MPI_THREAD_FUNNELED or higher: fits use OpenMP threads, which make no MPI calls.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "regress/core/allocation.hpp"
#include "regress/linear/moments.hpp"

namespace regress::mpi {
namespace detail {

using namespace regress::detail;

inline constexpr ErrorContext context{"mpi", "all_reduce"};

inline void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  fail<IoError>(context, "MPI failed: ", text.data());
}

/// Calls `visit` on each number of `moments`, in the order in which they travel.
template <class Visit>
void for_each_number(PreciseMoments& moments, const Visit& visit) {
  const Index m = moments.columns();
  visit(moments.weight.high);
  visit(moments.weight.low);
  for (Index j = 0; j < m; ++j) {
    visit(moments.factors[j]);
    for (Index part = 0; part < 2; ++part) {
      if (j + 1 < m) visit(moments.rounding(j, part));
      visit(moments.mean(j, part));
      for (Index i = 0; i <= j; ++i) visit(moments.products(i, 2 * j + part));
    }
  }
}

inline PreciseMoments zero_moments(Index features, Index rows) {
  const Index m = features + 1;
  return {{features},
          rows,
          {},
          Vec::Ones(m),
          make_zeros<Mat>(features, 2),
          PreciseVec::Zero(m, 2),
          make_zeros<Mat>(m, 2 * m)};
}

inline std::vector<double> pack(PreciseMoments moments, Index features) {
  if (moments.empty()) moments = zero_moments(features, moments.rows);
  std::vector<double> numbers{static_cast<double>(features), static_cast<double>(moments.rows)};
  for_each_number(moments, [&](double value) { numbers.push_back(value); });
  return numbers;
}

inline PreciseMoments unpack(const double* numbers) {
  PreciseMoments moments = zero_moments(static_cast<Index>(numbers[0]), static_cast<Index>(numbers[1]));
  numbers += 2;
  for_each_number(moments, [&](double& value) { value = *numbers++; });
  return moments.empty() ? PreciseMoments{moments.features, moments.rows} : moments;
}

/// The reduction: `later` becomes the moments of both. One element is one whole set of moments.
inline void merge_packed(void* earlier, void* later, int* /*count*/, MPI_Datatype* /*type*/) noexcept {
  PreciseMoments moments = unpack(static_cast<const double*>(earlier));
  merge(moments, unpack(static_cast<const double*>(later)));
  const std::vector<double> numbers = pack(moments, moments.features.count);
  std::copy(numbers.begin(), numbers.end(), static_cast<double*>(later));
}

inline std::int64_t largest(std::int64_t value, MPI_Comm ranks) {
  check(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MAX, ranks));
  return value;
}

/// The columns of the ranks that have any. All ranks reach the same verdict, so all throw or none.
inline Features common_features(const Features& own, MPI_Comm ranks) {
  const Index most = largest(own.count, ranks);
  const Index fewest = -largest(own.count > 0 ? -own.count : -most, ranks);
  if (fewest != most) fail(context, "one rank has ", fewest, " columns but another has ", most);

  int rank = 0;
  check(MPI_Comm_rank(ranks, &rank));
  const auto namer = static_cast<int>(largest(own.names.empty() ? -1 : rank, ranks));
  if (namer < 0) return {most};
  std::vector<std::int64_t> lengths(static_cast<std::size_t>(most));
  std::string text;
  for (std::size_t j = 0; j < own.names.size(); ++j) {
    lengths[j] = std::ssize(own.names[j]);
    text += own.names[j];
  }
  check(MPI_Bcast(lengths.data(), static_cast<int>(most), MPI_INT64_T, namer, ranks));
  text.resize(static_cast<std::size_t>(std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0})));
  check(MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, namer, ranks));
  Features common{most};
  std::size_t start = 0;
  for (const std::int64_t length : lengths) {
    start += common.names.emplace_back(text, start, static_cast<std::size_t>(length)).size();
  }
  const std::int64_t odd = largest(own.names.empty() || own.names == common.names ? -1 : rank, ranks);
  if (odd >= 0) fail(context, "the column names of rank ", odd, " differ from those of rank ", namer);
  return common;
}

}  // namespace detail

/// The moments of all ranks' rows, with the same bits on every rank. Every rank of `ranks` must call it; one
/// without rows passes empty `Moments`. If the ranks' columns differ, it throws on all of them.
inline Moments all_reduce(const Moments& own, MPI_Comm ranks) {
  const Moments::State state = own.state();
  const detail::Features features = detail::common_features(state.features, ranks);
  if (features.count == 0) return {};
  const std::vector<double> numbers = detail::pack(state, features.count);
  std::vector<double> total(numbers.size());

  struct Handles {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op operation = MPI_OP_NULL;
    ~Handles() {
      if (type != MPI_DATATYPE_NULL) MPI_Type_free(&type);
      if (operation != MPI_OP_NULL) MPI_Op_free(&operation);
    }
  } handles;
  detail::check(MPI_Type_contiguous(static_cast<int>(numbers.size()), MPI_DOUBLE, &handles.type));
  detail::check(MPI_Type_commit(&handles.type));
  detail::check(MPI_Op_create(detail::merge_packed, 0, &handles.operation));
  // MPI_Allreduce may compute on each rank, and unlike processors may round differently.
  detail::check(MPI_Reduce(numbers.data(), total.data(), 1, handles.type, handles.operation, 0, ranks));
  detail::check(MPI_Bcast(total.data(), 1, handles.type, 0, ranks));

  Moments::State merged = detail::unpack(total.data());
  merged.features = features;
  return Moments(std::move(merged));
}

}  // namespace regress::mpi
