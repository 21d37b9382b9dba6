#pragma once

#include "core/base/text.h"
#include "core/edit/editing.h"
#include "core/edit/review.h"
#include "core/onnx/model_file.h"
#include "tests/support/models.h"

namespace gw::testing {

/// "rename|a|b": the kind, and then its fields in their order.
inline Edit editIn(const std::string& text) {
  const QStringList parts = QString::fromStdString(text).split('|');
  Edit edit{parts[0].toStdString()};
  for (int index = 1; index < parts.size(); ++index)
    edit.set(editKindNamed(edit.kind).parameters.at(index - 1).name, parts[index].toStdString());
  return edit;
}

/// Saved and read again. Throws what keeps the edits from being saved.
inline Model edited(const Model& model, const std::vector<std::string>& texts) {
  Edits edits;
  std::ranges::transform(texts, std::back_inserter(edits), editIn);
  const Derivation result = applyEdits({model}, edits);
  if (const std::optional<EditObstacle> obstacle = reviewEdits(model, result, edits, 1).obstacle)
    throw Error(obstacle->error);
  return parseModel(serializeModel(result.model));
}

inline EditCheck checkOf(const Model& model, const std::string& text) {
  const Edits edits{editIn(text)};
  return reviewEdits(model, applyEdits({model}, edits), edits, 1).checks.at(0);
}

/// "x float32 n×3 → y float32 n×2"
inline QString portsOf(const Model& model) {
  const auto side = [&](const std::vector<Port>& ports) {
    return join(ports, ", ", [&](const Port& port) {
      return model.value(port.value).name + ' ' + port.declared.toString();
    });
  };
  return QString::fromStdString(side(model.graph().inputs) + " → " + side(model.graph().outputs));
}

}  // namespace gw::testing
