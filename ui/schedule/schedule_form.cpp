#include "ui/schedule/schedule_form.h"

#include <cmath>

#include <QAbstractItemView>
#include <QCheckBox>
#include <QComboBox>
#include <QEvent>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QStandardItemModel>

#include "core/base/text.h"
#include "core/schedule/editing.h"
#include "ui/common/text.h"
#include "ui/common/typed_numbers.h"
#include "ui/common/widgets.h"

namespace gw {
namespace {

QComboBox* narrowBox(const char* name, const QStringList& items = {}) {
  auto* box = new QComboBox;
  box->setObjectName(name);
  box->addItems(items);
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->setMinimumContentsLength(8);
  box->setMaxVisibleItems(40);
  return box;
}

QString textOf(const Parameter& parameter, double number) {
  if (std::isnan(number) && parameter.isOptional()) return {};
  return qt(parameter.isWhole() ? formatCount(std::llround(number)) : formatNumber(number));
}

}  // namespace

ScheduleForm::ScheduleForm(ScheduleDocument& document)
    : document_(document),
      form_(new QFormLayout(this)),
      role_(narrowBox("scheduleRole",
                      {tr("Learning rate"), tr("Momentum"), tr("Weight decay"), tr("Something else"),
                       tr("L2 penalty"), tr("L1 penalty"), tr("Decay, whatever the rate")})),
      unit_(narrowBox("scheduleUnit", {tr("Iterations"), tr("Epochs")})),
      part_(narrowBox("schedulePart")),
      kind_(narrowBox("scheduleKind")) {
  form_->setContentsMargins(10, 10, 10, 10);
  form_->addRow(tr("Drives"), role_);
  form_->addRow(tr("Counts"), unit_);
  // Their entries need the whole width.
  form_->addRow(plainLabel(tr("Kind"), "heading"));
  for (const auto& [box, name] : {std::pair(part_, tr("The part to edit")), {kind_, tr("Its kind")}}) {
    box->setAccessibleName(name);
    box->setToolTip(name);
    form_->addRow(box);
  }
  unit_->setToolTip(tr("The counter that positions refer to. Switching keeps the curve."));
  listKinds();

  connect(role_, &QComboBox::activated, this, [this](int index) {
    document_.editEntry(tr("Change Role"),
                        [index](NamedSchedule& entry) { entry.role = static_cast<ScheduleRole>(index); });
  });
  connect(unit_, &QComboBox::activated, this, [this](int index) {
    document_.countIn(static_cast<ScheduleUnit>(index));
    showDocument();
  });
  connect(part_, &QComboBox::activated, this,
          [this](int index) { document_.showPart(partPaths_.at(index)); });
  connect(kind_, &QComboBox::activated, this, [this] {
    const ScheduleKind& kind = kindNamed(kind_->currentData().toString().toStdString());
    const double length = spanOf(document_.schedule(), document_.partPath(), document_.length()).second;
    document_.editPart(tr("Change Kind"), [&](const Schedule& part) { return withKind(part, kind, length); });
    document_.showPart(document_.partPath());
  });
  connect(&document, &ScheduleDocument::changed, this, &ScheduleForm::showDocument);
  connect(&document, &ScheduleDocument::selectionChanged, this, &ScheduleForm::showDocument);
  showDocument();
}

void ScheduleForm::listKinds() {
  const QStringList families{tr("Drawn"), tr("Composed"), "ND4J", "PyTorch", "Transformers"};
  auto* items = qobject_cast<QStandardItemModel*>(kind_->model());
  std::optional<ScheduleKind::Family> family;
  for (const ScheduleKind& kind : scheduleKinds()) {
    if (std::exchange(family, kind.family) != kind.family) {
      kind_->addItem(families.at(static_cast<int>(kind.family)));
      items->item(kind_->count() - 1)->setFlags(Qt::NoItemFlags);
    }
    kind_->addItem(qt(kind.title), qt(kind.name));
    items->item(kind_->count() - 1)->setToolTip(qt(kind.name));
  }
  kind_->view()->setMinimumWidth(kind_->view()->sizeHintForColumn(0) + 32);
}

void ScheduleForm::listParts(const Schedule& part, const PartPath& path) {
  const QString number = qt(join(path, ".", [](std::size_t index) { return std::to_string(index + 1); }));
  part_->addItem(path.empty() ? tr("The whole") : number + "  " + qt(part.kind().title));
  partPaths_.push_back(path);
  for (std::size_t index = 0; index < part.parts().size(); ++index) {
    PartPath inner = path;
    inner.push_back(index);
    listParts(part.parts()[index], inner);
  }
}

void ScheduleForm::showDocument() {
  role_->setCurrentIndex(static_cast<int>(document_.entry().role));
  unit_->setCurrentIndex(static_cast<int>(document_.schedule().unit()));
  part_->clear();
  partPaths_.clear();
  listParts(document_.schedule(), {});
  part_->setCurrentIndex(
      static_cast<int>(std::ranges::find(partPaths_, document_.partPath()) - partPaths_.begin()));
  form_->setRowVisible(part_, partPaths_.size() > 1);
  kind_->setCurrentIndex(kind_->findData(qt(document_.part().kind().name)));
  if (fieldKind_ != &document_.part().kind()) createFields();
  showFields();
}

void ScheduleForm::createFields() {
  // Later, since one of them may be in the middle of its own event.
  for (QWidget* field : std::exchange(fields_, {})) {
    field->disconnect(this);
    const QFormLayout::TakeRowResult row = form_->takeRow(field);
    for (const QLayoutItem* item : {row.labelItem, row.fieldItem}) {
      item->widget()->setObjectName({});
      item->widget()->hide();
      item->widget()->deleteLater();
      delete item;
    }
  }
  fieldKind_ = &document_.part().kind();
  QWidget* previous = kind_;
  for (std::size_t index = 0; index < fieldKind_->parameters.size(); ++index) {
    const Parameter& parameter = fieldKind_->parameters[index];
    QWidget* field = fields_.emplace_back(createField(index));
    field->setObjectName(qt(parameter.name));
    field->setToolTip(qt(parameter.name));
    field->installEventFilter(this);
    const bool isOfLibrary = fieldKind_->family >= ScheduleKind::Family::Nd4j;
    auto* label = new QLabel(
        isOfLibrary ? QString("%1<br><small>%2</small>").arg(qt(parameter.label), qt(parameter.name))
                    : qt(parameter.label));
    label->setBuddy(field);
    form_->addRow(label, field);
    setTabOrder(std::exchange(previous, field), field);
  }
}

QWidget* ScheduleForm::createField(std::size_t index) {
  const Parameter& parameter = fieldKind_->parameters[index];
  if (parameter.type == Parameter::Type::Flag) {
    auto* box = new QCheckBox;
    connect(box, &QCheckBox::clicked, this,
            [this, index](bool isOn) { setNumber(index, [isOn] { return isOn ? 1 : 0; }); });
    return box;
  }
  if (parameter.type == Parameter::Type::Choice) {
    QComboBox* box = narrowBox("");
    for (const std::string_view choice : parameter.choices) box->addItem(qt(choice));
    connect(box, &QComboBox::activated, this,
            [this, index](int choice) { setNumber(index, [choice] { return choice; }); });
    return box;
  }
  auto* line = new QLineEdit;
  if (parameter.isOptional()) line->setPlaceholderText(tr("automatic"));
  connect(line, &QLineEdit::editingFinished, this, [this, index, line, &parameter] {
    if (!line->isModified()) return;
    line->setModified(false);
    setNumber(index, [&] {
      if (parameter.isOptional() && line->text().trimmed().isEmpty()) return kUnset;
      return parameter.isWhole() ? typedCount(line->text()) : typedNumber(line->text());
    });
  });
  return line;
}

void ScheduleForm::setNumber(std::size_t index, const std::function<double()>& number) {
  document_.editPart(tr("Change %1").arg(qt(fieldKind_->parameters[index].label)),
                     [&](const Schedule& part) { return part.withNumber(index, number()); });
  showFields();
}

void ScheduleForm::showFields() {
  for (std::size_t index = 0; index < fields_.size(); ++index) {
    const Parameter& parameter = fieldKind_->parameters[index];
    const double number = document_.part().numbers()[index];
    if (auto* box = qobject_cast<QCheckBox*>(fields_[index])) box->setChecked(number != 0);
    if (auto* box = qobject_cast<QComboBox*>(fields_[index])) box->setCurrentIndex(static_cast<int>(number));
    if (auto* line = qobject_cast<QLineEdit*>(fields_[index]);
        line && !line->isModified() && line->text() != textOf(parameter, number)) {
      line->setText(textOf(parameter, number));
      line->setCursorPosition(0);
    }
    bool isLinked = false;
    for (std::size_t rule = 0; rule < fieldKind_->handles.size(); ++rule) {
      const HandleRule& handle = fieldKind_->handles[rule];
      if (handle.across == parameter.name || handle.upright == parameter.name)
        isLinked = isLinked || document_.selection().contains({document_.partPath(), false, rule});
    }
    QWidget& label = *form_->labelForField(fields_[index]);
    if ((label.property("role") == "linked") != isLinked) setRole(label, isLinked ? "linked" : "");
  }
}

bool ScheduleForm::eventFilter(QObject* watched, QEvent* event) {
  const auto field = std::ranges::find(fields_, watched);
  if (event->type() != QEvent::FocusIn || field == fields_.end() || fieldKind_ != &document_.part().kind())
    return false;
  const std::string_view name = fieldKind_->parameters[field - fields_.begin()].name;
  const auto rule = std::ranges::find_if(
      fieldKind_->handles, [&](const HandleRule& one) { return one.across == name || one.upright == name; });
  std::set<HandleId> selection;
  if (rule != fieldKind_->handles.end())
    selection.insert(
        {document_.partPath(), false, static_cast<std::size_t>(rule - fieldKind_->handles.begin())});
  document_.select(std::move(selection));
  return false;
}

}  // namespace gw
