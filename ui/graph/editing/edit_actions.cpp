#include "ui/graph/editing/edit_actions.h"

#include <QMenu>

#include "ui/common/text.h"
#include "ui/graph/canvas/graph_canvas.h"
#include "ui/graph/document/edit_choices.h"
#include "ui/graph/editing/edit_drafts.h"
#include "ui/graph/editing/edit_forms.h"

namespace gw {
namespace {

QKeySequence keysOf(std::string_view kind) {
  static const std::map<std::string_view, QKeySequence> kKeys{{"rename", Qt::Key_F2},
                                                              {"remove", Qt::Key_Delete},
                                                              {"attribute", Qt::Key_A},
                                                              {"insert", Qt::Key_I},
                                                              {"connect", Qt::Key_C},
                                                              {"weight", Qt::Key_W},
                                                              {"input-shape", Qt::Key_S},
                                                              {"port-type", Qt::Key_T},
                                                              {"add-output", Qt::Key_Insert},
                                                              {"cut-after", Qt::Key_X},
                                                              {"cut-at", Qt::SHIFT | Qt::Key_X},
                                                              {"remove-output", Qt::SHIFT | Qt::Key_Delete}};
  return kKeys.contains(kind) ? kKeys.at(kind) : QKeySequence();
}

/// The others always open their form.
bool needsOnlySelection(const EditKind& kind) {
  return kind.parameters.empty() ||
         (kind.parameters.size() == 1 && kind.parameters[0].type != EditParameter::Type::Text &&
          kind.name != "free-constant");
}

}  // namespace

EditActions::EditActions(GraphDocument& document, QWidget& owner)
    : QObject(&owner),
      document_(document),
      owner_(owner),
      menu_(new QMenu(tr("&Model"), &owner)),
      freeBatch_(makeAction(&owner, "freeBatch", tr("Free the Batch"), {}, [this] {
        addEdits(document_, editsThatFreeTheBatch(document_.edited()->model), tr("Free the Batch"));
      })) {
  menu_->setObjectName("editMenu");
  menu_->setToolTipsVisible(true);
  menu_->addAction(freeBatch_);
  for (const EditKind& kind : editKinds()) {
    QAction* action = makeAction(&owner, ("edit:" + std::string(kind.name)).c_str(),
                                 qt(kind.title) + (needsOnlySelection(kind) ? "" : "…"), keysOf(kind.name),
                                 [this, &kind] { begin(kind); });
    action->setToolTip(plainToolTip(qt(kind.description)));
    action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    if (kind.name == "keep-outputs" || kind.name == "fix-input" || kind.name == "remove" ||
        kind.name == "image-input")
      menu_->addSeparator();
    menu_->addAction(actions_.emplace_back(kind.name, action).second);
  }
  connect(&document, &GraphDocument::editedChanged, this, &EditActions::update);
  connect(&document, &GraphDocument::recipeChanged, this, &EditActions::update);
  update();
}

void EditActions::update() {
  const Model* model = EditSubject(document_).model;
  menu_->menuAction()->setEnabled(model != nullptr);
  for (const auto& [kind, action] : actions_)
    action->setEnabled(model && (kind != "constant-weights" || weightsAmongInputs(*model) > 0));
  freeBatch_->setEnabled(model && !editsThatFreeTheBatch(*model).empty());
}

QList<QAction*> EditActions::forSelection() const {
  const EditSubject subject(document_);
  QList<QAction*> suiting;
  if (subject.suits("input-shape") && !editsThatFreeTheBatch(*subject.model).empty()) suiting << freeBatch_;
  for (const auto& [kind, action] : actions_) {
    if (subject.suits(kind)) suiting << action;
  }
  return suiting;
}

void EditActions::serve(GraphCanvas& canvas) {
  for (const auto& entry : actions_) canvas.addAction(entry.second);
  connect(&canvas, &GraphCanvas::edgeDropped, this,
          [this, &canvas](int box) { connectEdgeTo(canvas.scene().drawing->boxes[box]); });
}

void EditActions::begin(const EditKind& kind) {
  const EditSubject subject(document_);
  const Edit draft = subject.draft(kind.name);
  if (kind.name == "attribute" && subject.suits(kind.name))
    return askForAttributes(&owner_, *subject.model, subject.node,
                            [this](const Edits& edits) { addEdits(document_, edits); });
  if (needsOnlySelection(kind) && draft.fields.size() == kind.parameters.size())
    return addEdits(document_, {draft});
  askForEdit(&owner_, document_, draft, [this](const Edit& edit) { addEdits(document_, {edit}); });
}

void EditActions::connectEdgeTo(const Box& box) {
  const EditSubject subject(document_);
  if (!subject.suits("connect")) return;
  const ValueId source =
      subject.model->has(box.node) ? subject.model->node(box.node).firstOutput() : box.port;
  if (!subject.model->has(source) || source == subject.tensor) return;
  Edit edit = subject.draft("connect");
  edit.set("source", subject.model->value(source).name);
  addEdits(document_, {edit});
}

}  // namespace gw
