#pragma once

#include "core/graph/model.h"
#include "core/ops/attribute_schema.h"

/// Shapes, tensors and attributes as people type them. All throw usage errors.
namespace gw {

/// "batch, 3, 320, 320", also with × or x between the sizes. "?" and -1 leave a size open.
Dims parseDims(std::string_view text);

/// Numbers between commas, spaces or brackets.
std::vector<double> parseNumbers(std::string_view text);

/// Numbers or an .npy file, as that type. One number fills the shape, and as many as it has elements take it.
Tensor parseTensor(const std::string& text, const TensorType& like);

/// `type` is as in an AttributeSpec.
Attribute::Content parseAttribute(std::string_view text, std::string_view type);
/// Nothing for what cannot be typed, such as a graph.
std::optional<std::string> formatAttribute(const Attribute::Content& content);
std::string_view attributeTypeOf(const Attribute::Content& content);

}  // namespace gw
