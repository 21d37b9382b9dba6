#include "ui/train/choice_form.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/typed_numbers.h"

namespace gw {

QComboBox* narrowComboBox(const char* name) {
  auto* box = new QComboBox;
  box->setObjectName(name);
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->setMinimumContentsLength(6);
  box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  return box;
}

ChoiceForm::ChoiceForm(TrainSetup& setup) : setup_(setup), rows_(new QFormLayout(this)) {
  rows_->setContentsMargins(10, 8, 10, 8);
  rows_->setVerticalSpacing(4);
}

void ChoiceForm::follow(const std::function<void()>& show) {
  connect(&setup_, &TrainSetup::changed, this, show);
  show();
}

QLineEdit* ChoiceForm::addLine(const char* name, const QString& label,
                               const std::function<QString(TrainChoices)>& read,
                               const std::function<void(TrainChoices&, const QString&)>& write) {
  auto* line = new QLineEdit;
  line->setObjectName(name);
  rows_->addRow(label, line);
  connect(line, &QLineEdit::editingFinished, this, [=, this] {
    if (!line->isModified()) return;
    line->setModified(false);
    setup_.edit(tr("Change %1").arg(label),
                [&](TrainChoices& choices) { write(choices, line->text().trimmed()); });
  });
  // A result that arrives from the background must not take away what is being typed.
  follow([=, this] {
    if (!line->isModified() && line->text() != read(setup_.choices())) line->setText(read(setup_.choices()));
  });
  return line;
}

QLineEdit* ChoiceForm::addCount(const char* name, const QString& label, const Accessor<std::int64_t>& field) {
  return addLine(
      name, label, [=](TrainChoices choices) { return QString::number(field(choices)); },
      [=](TrainChoices& choices, const QString& text) { field(choices) = typedCount(text); });
}

QLineEdit* ChoiceForm::addNumber(const char* name, const QString& label, const QString& none,
                                 const Accessor<double>& field) {
  QLineEdit* line = addLine(
      name, label,
      [=](TrainChoices choices) {
        return field(choices) == 0 ? QString() : qt(formatNumber(field(choices)));
      },
      [=](TrainChoices& choices, const QString& text) {
        field(choices) = text.isEmpty() ? 0 : typedNumber(text);
      });
  line->setPlaceholderText(none);
  return line;
}

QLineEdit* ChoiceForm::addOptional(const char* name, const QString& label,
                                   const Accessor<std::optional<double>>& field) {
  return addLine(
      name, label,
      [=](TrainChoices choices) { return field(choices) ? qt(formatNumber(*field(choices))) : QString(); },
      [=](TrainChoices& choices, const QString& text) {
        field(choices) =
            text.isEmpty()
                ? std::nullopt
                : std::optional(text.endsWith('%') ? typedNumber(text.chopped(1)) / 100 : typedNumber(text));
      });
}

QCheckBox* ChoiceForm::addFlag(const char* name, const QString& label, const Accessor<bool>& field) {
  auto* box = new QCheckBox(label);
  box->setObjectName(name);
  rows_->addRow(box);
  connect(box, &QCheckBox::clicked, this, [=, this](bool isOn) {
    setup_.edit(label, [&](TrainChoices& choices) { field(choices) = isOn; });
  });
  follow([=, this] {
    TrainChoices choices = setup_.choices();
    box->setChecked(field(choices));
  });
  return box;
}

QComboBox* ChoiceForm::addList(const char* name, const QString& label, const QStringList& items,
                               const std::function<int(const TrainChoices&)>& read,
                               const std::function<void(TrainChoices&, int)>& write) {
  QComboBox* box = narrowComboBox(name);
  box->addItems(items);
  rows_->addRow(label, box);
  connect(box, &QComboBox::activated, this, [=, this](int index) {
    setup_.edit(tr("Change %1").arg(label), [&](TrainChoices& choices) { write(choices, index); });
  });
  follow([=, this] { box->setCurrentIndex(read(setup_.choices())); });
  return box;
}

}  // namespace gw
