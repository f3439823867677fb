#pragma once

#include <memory>
#include <string>
#include <type_traits>

#include "regress/compose/detail/estimator_registry.hpp"
#include "regress/serialize/detail/any_composites.hpp"
#include "regress/serialize/detail/any_leaves.hpp"
#include "regress/serialize/fields/document.hpp"

namespace regress::detail::files {

/// `T` as a type that depends on `On`, which defers the instantiation of templates on it.
template <class T, class On>
using Dependent = std::conditional_t<std::is_void_v<On>, On, T>;

template <class Model>
using LeafNode = std::conditional_t<Predicts<Model>, RegressorNode<Model>, TransformerNode<Model>>;

template <class... Nodes>
std::shared_ptr<const Node> read_node_of_type(Archive& archive, const std::string& type) {
  std::shared_ptr<Node> node;
  ((type == Nodes::name ? node.reset(static_cast<Node*>(new Nodes(archive))) : void()), ...);
  archive.require(node != nullptr, "type", " is ", format_quoted(type),
                  " but must be a kind of regressor or transformer",
                  type == "Moments" || type.ends_with("Result") ? concat("; call load<", type, '>') : "");
  node->type = type;
  return node;
}

template <class Part, template <class> class... Estimators>
std::shared_ptr<const Node> read_node(Archive& archive, const std::string& type,
                                      EstimatorList<Estimators...> /*estimators*/) {
  return read_node_of_type<LeafNode<Estimators<double>>..., PolynomialNode<Dependent<Polynomial, Part>>,
                           PipelineNode<Part>, ColumnsNode<Part>, MultiOutputNode<Part>,
                           TransformedTargetNode<Part>>(archive, type);
}

/// Reads a model of any type.
template <class Part>
void read_any_part(Archive& archive, Part& part) {
  std::string type;
  archive.field("type", type);
  if (type == passthrough_type) return;
  archive.run_with_rule(&Archive::Rules::any_scalar, true,
                        [&] { part.node = read_node<Part>(archive, type, RegisteredEstimators{}); });
}

#ifdef REGRESS_COMPILED
extern template void read_any_part(Archive&, AnyPart&);
#endif

template <std::same_as<AnyPart> Part>
void describe_fields(Archive& archive, Part& part) {
  read_any_part(archive, part);
}

}  // namespace regress::detail::files
