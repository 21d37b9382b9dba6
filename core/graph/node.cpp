#include "core/graph/node.h"

#include <algorithm>
#include <bit>

#include "core/base/error.h"
#include "core/base/overloaded.h"

namespace gw {
namespace {

bool same(float a, float b) {
  return std::bit_cast<std::uint32_t>(a) == std::bit_cast<std::uint32_t>(b);
}

bool same(const StoredTensorPtr& a, const StoredTensorPtr& b) {
  return a->isReadable() && a->tensor == b->tensor;
}

bool same(GraphId /*a*/, GraphId /*b*/) {
  return false;
}

template <class T>
bool same(const T& a, const T& b) {
  return a == b;
}

template <class T>
bool same(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(a, b, [](const T& x, const T& y) { return same(x, y); });
}

}  // namespace

StoredTensorPtr store(Tensor tensor) {
  return std::make_shared<const StoredTensor>(StoredTensor{.tensor = std::move(tensor)});
}

std::vector<GraphId> Attribute::subgraphs() const {
  if (const auto* one = std::get_if<GraphId>(&content)) return {*one};
  if (const auto* several = std::get_if<std::vector<GraphId>>(&content)) return *several;
  return {};
}

bool Attribute::hasSameContent(const Attribute& other) const {
  if (content.index() != other.content.index() || refersTo != other.refersTo) return false;
  return std::visit(
      Overloaded{[&](std::monostate) { return extras == other.extras; },
                 [&]<class T>(const T& mine) { return same(mine, std::get<T>(other.content)); }},
      content);
}

ValueId Node::firstOutput() const {
  const auto found = std::ranges::find_if(outputs, [](ValueId output) { return static_cast<bool>(output); });
  return found == outputs.end() ? ValueId() : *found;
}

bool Node::isAmong(std::initializer_list<std::string_view> standardOpTypes) const {
  return std::ranges::count(standardOpTypes, opType) > 0 && isStandard();
}

bool Node::isStandard() const {
  return canonicalDomain(domain).empty();
}

const Attribute* Node::findAttribute(std::string_view attributeName) const {
  const auto found = std::ranges::find(attributes, attributeName, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

void Node::setAttribute(const std::string& attributeName, Attribute::Content content) {
  removeAttribute(attributeName);
  attributes.push_back({attributeName, std::move(content)});
}

void Node::removeAttribute(std::string_view attributeName) {
  std::erase_if(attributes, [&](const Attribute& attribute) { return attribute.name == attributeName; });
}

std::vector<GraphId> Node::subgraphs() const {
  std::vector<GraphId> all;
  for (const Attribute& attribute : attributes) {
    for (const GraphId subgraph : attribute.subgraphs()) all.push_back(subgraph);
  }
  return all;
}

void Node::failWrongType(std::string_view attributeName) {
  fail("the attribute '{}' has the wrong type", attributeName);
}

std::string_view canonicalDomain(std::string_view domain) {
  return domain == "ai.onnx" ? std::string_view() : domain;
}

}  // namespace gw
