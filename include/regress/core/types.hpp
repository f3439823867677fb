#pragma once

#include <Eigen/Core>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "regress/core/build_settings.hpp"
#include "regress/core/language.hpp"

namespace regress {

using Index = Eigen::Index;

template <class Scalar = double>
using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

template <class Scalar = double>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

using Vec = Vector<double>;
using Mat = Matrix<double>;
using Names = std::vector<std::string>;
using Indices = std::vector<Index>;

/// One value of a row that mixes numbers and text.
using Cell = std::variant<double, std::string_view>;

/// A non-owning view of a column-major block of rows.
template <class Element>
using TileOf = Eigen::Map<Matrix<Element>, Eigen::Unaligned, Eigen::OuterStride<>>;
template <class Element>
using ConstTileOf = Eigen::Map<const Matrix<Element>, Eigen::Unaligned, Eigen::OuterStride<>>;

using Tile = TileOf<double>;
using ConstTile = ConstTileOf<double>;

}  // namespace regress
