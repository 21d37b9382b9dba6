#include "ui/graph/editing/edit_forms.h"

#include <QComboBox>
#include <QCompleter>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QListView>
#include <QPushButton>
#include <QStringListModel>

#include "core/edit/names.h"
#include "core/edit/typed_text.h"
#include "core/ops/registry.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/editing/edit_drafts.h"

namespace gw {
namespace {

class EditForm : public QDialog {
 public:
  EditForm(QWidget* parent, const QString& title, const QString& description)
      : QDialog(parent),
        rows_(new QFormLayout),
        buttons_(new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel)) {
    setObjectName("editForm");
    setWindowTitle(title);
    setAttribute(Qt::WA_DeleteOnClose);
    setMinimumWidth(460);
    QLabel* explanation = plainLabel(description, "muted");
    explanation->setWordWrap(true);
    auto* layout = new QVBoxLayout(this);
    layout->setSpacing(12);
    layout->addWidget(explanation);
    layout->addLayout(rows_);
    layout->addWidget(buttons_);
    buttons_->button(QDialogButtonBox::Ok)->setText(tr("Apply"));
    buttons_->button(QDialogButtonBox::Ok)->setObjectName("applyEdit");
    connect(buttons_, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
  }

  struct Field {
    std::string name;
    QString label;
    std::string text;
    QString placeholder;
    bool isRequired = false;
    std::vector<std::string> suggestions;
    /// Of the files that it takes.
    QString filters;
  };

  void add(const Field& field) {
    auto* row = new QHBoxLayout;
    QLineEdit* line = field.suggestions.empty() ? new QLineEdit : nullptr;
    if (line) row->addWidget(line, 1);
    if (!line) line = addList(*row, field);
    line->setObjectName(qt("field:" + field.name));
    line->setText(qt(field.text));
    line->setPlaceholderText(field.placeholder);
    if (!field.filters.isEmpty()) {
      auto* browse = new QPushButton(tr("Choose…"));
      browse->setAutoDefault(false);
      connect(browse, &QPushButton::clicked, this, [this, line, field] {
        askToOpen(this, field.label, field.filters, [line](const QString& path) { line->setText(path); });
      });
      row->addWidget(browse);
    }
    rows_->addRow(plainLabel(field.label), row);
    lines_.emplace_back(field, line);
    connect(line, &QLineEdit::textChanged, this, &EditForm::updateButton);
  }

  /// Gives the text of each field by its name.
  void ask(const std::function<void(const std::map<std::string, std::string>&)>& onConfirmed) {
    connect(this, &QDialog::accepted, parentWidget(), [this, onConfirmed] {
      std::map<std::string, std::string> texts;
      for (const auto& [field, line] : lines_)
        texts[field.name] =
            line->text() == qt(field.text) ? field.text : line->text().trimmed().toStdString();
      onConfirmed(texts);
    });
    updateButton();
    open();
    if (lines_.empty()) return;
    const auto first = std::ranges::find_if(lines_, isMissing);
    QLineEdit* line = (first == lines_.end() ? lines_.back() : *first).second;
    line->setFocus();
    line->selectAll();
  }

 private:
  using Line = std::pair<Field, QLineEdit*>;

  static bool isMissing(const Line& line) {
    return line.first.isRequired && line.second->text().trimmed().isEmpty();
  }
  void updateButton() {
    buttons_->button(QDialogButtonBox::Ok)->setEnabled(std::ranges::none_of(lines_, isMissing));
  }

  static QLineEdit* addList(QHBoxLayout& row, const Field& field) {
    QStringList items;
    for (const std::string& item : field.suggestions) items << qt(item);
    auto* list = new QComboBox;
    auto* view = new QListView;
    view->setUniformItemSizes(true);
    list->setView(view);
    list->setObjectName(qt("list:" + field.name));
    list->setEditable(true);
    list->setInsertPolicy(QComboBox::NoInsert);
    list->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    list->setModel(new QStringListModel(items, list));
    list->setCurrentIndex(-1);
    list->completer()->setCaseSensitivity(Qt::CaseSensitive);
    list->completer()->setCompletionMode(QCompleter::PopupCompletion);
    list->completer()->setFilterMode(Qt::MatchContains);
    row.addWidget(list, 1);
    return list->lineEdit();
  }

  QFormLayout* rows_;
  QDialogButtonBox* buttons_;
  std::vector<Line> lines_;
};

QString filtersOf(EditParameter::Type type) {
  if (type == EditParameter::Type::Values || type == EditParameter::Type::ValuesList)
    return QObject::tr("NumPy arrays (*.npy)");
  return type == EditParameter::Type::ModelFile ? modelFilters() : QString();
}

}  // namespace

void askForEdit(QWidget* parent, const GraphDocument& document, const Edit& draft,
                const std::function<void(const Edit&)>& onConfirmed) {
  const EditKind& kind = editKindNamed(draft.kind);
  auto* form = new EditForm(parent, qt(kind.title), qt(kind.description));
  for (const EditParameter& parameter : kind.parameters) {
    const std::vector<std::string> suggestions = suggestionsFor(document, draft, parameter);
    const bool isObvious = !parameter.isOptional && draft[parameter.name].empty() && !suggestions.empty() &&
                           (suggestions.size() == 1 || parameter.name == "shape");
    form->add({std::string(parameter.name), qt(parameter.label),
               isObvious ? suggestions.front() : draft[parameter.name], qt(parameter.example),
               !parameter.isOptional, suggestions, filtersOf(parameter.type)});
  }
  form->ask([&kind, draft, onConfirmed](const std::map<std::string, std::string>& texts) {
    Edit edit = draft;
    for (const EditParameter& parameter : kind.parameters) {
      const std::string& text = texts.at(std::string(parameter.name));
      edit.set(parameter.name, parameter.withAbsolutePaths(text));
    }
    onConfirmed(edit);
  });
}

void askForAttributes(QWidget* parent, const Model& model, NodeId id,
                      const std::function<void(const Edits&)>& onConfirmed) {
  const Node& node = model.node(id);
  const BoundOperator op = operatorOf(model, node);
  std::map<std::string, EditForm::Field> fields;
  for (const AttributeSpec& spec :
       op.definition ? op.definition->attributes.entries() : std::vector<AttributeSpec>()) {
    if (!spec.existsAt(op.opset) || spec.type.starts_with("graph") || spec.type.starts_with("tensor"))
      continue;
    const std::optional<std::string> usual = formatAttribute(spec.fallback);
    fields.try_emplace(
        std::string(spec.name),
        EditForm::Field{.placeholder = usual ? QObject::tr("%1 by default").arg(qt(*usual)) : qt(spec.type),
                        .isRequired = spec.isRequired});
  }
  for (const Attribute& attribute : node.attributes) {
    if (const std::optional<std::string> text = formatAttribute(attribute.content))
      fields[attribute.name].text = *text;
  }
  auto* form = new EditForm(parent, QObject::tr("Change Attributes"),
                            (fields.empty() ? QObject::tr("%1 has no attribute that can be typed.")
                                            : QObject::tr("%1. An empty field takes its default."))
                                .arg(qt(model.describe(id))));
  for (auto& [name, field] : fields) {
    field.name = name;
    field.label = qt(name);
    form->add(field);
  }
  form->ask([fields, onConfirmed,
             reference = referenceTo(model, id)](const std::map<std::string, std::string>& texts) {
    Edits edits;
    for (const auto& [name, text] : texts) {
      if (text != fields.at(name).text)
        edits.emplace_back(Edit{"attribute", {{"node", reference}, {"name", name}}}).set("value", text);
    }
    onConfirmed(edits);
  });
}

}  // namespace gw
