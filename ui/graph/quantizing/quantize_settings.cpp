#include "ui/graph/quantizing/quantize_settings.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/typed_numbers.h"
#include "ui/graph/document/quantize_choices.h"

namespace gw {

QuantizeSettings::QuantizeSettings(GraphDocument& document, QWidget* dataChoice)
    : document_(document),
      form_(new QFormLayout(new QWidget)),
      precision_(new QComboBox),
      integerPorts_(new QCheckBox(tr("Integer inputs and outputs"))),
      automatic_(new QPushButton(tr("Choose all layers automatically"))) {
  setFrameShape(QFrame::NoFrame);
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  precision_->setObjectName("precision");
  precision_->addItems({tr("int8"), tr("float16"), tr("int8 weights"), tr("int4 weights")});
  precision_->setToolTip(
      tr("int8 and float16 also compute in that type.\nWeights alone make a large language model smaller, "
         "and need no data."));
  integerPorts_->setObjectName("integerPorts");
  integerPorts_->setToolTip(tr("For a microcontroller, which then needs no floats at either end."));
  automatic_->setObjectName("chooseAutomatically");
  automatic_->setProperty("role", "link");
  form_->setContentsMargins(10, 10, 10, 10);
  form_->addRow(tr("Type"), precision_);
  form_->addRow(tr("Data"), dataChoice);
  addChannelNumbers("calibrationMean", tr("Pixel mean"),
                    tr("Subtracted from pixels that lie from 0 to 1: one number, or one for each channel."),
                    &ImageSettings::mean);
  addChannelNumbers("calibrationDeviation", tr("Pixel std"), tr("What they are then divided by."),
                    &ImageSettings::deviation);
  form_->addRow(integerPorts_);
  form_->addRow(plainLabel(tr("The quality bar, in percent"), "heading"));
  addShare("mostLoss", tr("Accuracy lost"),
           tr("The most that a classifier may lose, if the data has targets."), &QualityBar::mostLoss);
  addShare("leastAgreement", tr("Same answers"), tr("How many of a classifier's answers must stay the same."),
           &QualityBar::leastAgreement);
  addShare("mostError", tr("Output error"),
           tr("The root mean square error of any other output, against its range."), &QualityBar::mostError);
  form_->addRow(automatic_);
  setWidget(form_->parentWidget());

  connect(precision_, &QComboBox::activated, this, [this](int index) {
    changeQuantizing(document_, tr("Choose Type"), [index](QuantizeOptions& options) {
      options.setPrecision(static_cast<Precision>(index));
    });
  });
  connect(integerPorts_, &QCheckBox::clicked, this, [this](bool isOn) {
    changeQuantizing(document_, integerPorts_->text(),
                     [isOn](QuantizeOptions& options) { options.settings.hasIntegerPorts = isOn; });
  });
  connect(automatic_, &QPushButton::clicked, this, [this] {
    changeQuantizing(document_, tr("Choose Automatically"), [](QuantizeOptions& options) {
      options = {options.isOn, options.settings, options.bar, {}, {}, {}, options.stored};
    });
  });
  connect(&document, &GraphDocument::recipeChanged, this, &QuantizeSettings::showRecipe);
}

void QuantizeSettings::addField(const char* name, const QString& label, const QString& help,
                                std::function<QString(const QuantizeOptions&)> textOf,
                                const std::function<void(QuantizeOptions&, const QString&)>& take) {
  QLineEdit* edit = fields_.emplace_back(Field{new QLineEdit, std::move(textOf)}).edit;
  edit->setObjectName(name);
  edit->setToolTip(plainToolTip(help));
  form_->addRow(label, edit);
  connect(edit, &QLineEdit::editingFinished, this, [this, edit, label, take] {
    if (!edit->isModified()) return;
    edit->setModified(false);
    try {
      changeQuantizing(document_, label, [&](QuantizeOptions& options) { take(options, edit->text()); });
    } catch (const Error& error) {
      emit refused(tr("%1 stays as it was: %2.").arg(label, qt(error.what())));
    }
    showRecipe();
  });
}

void QuantizeSettings::addShare(const char* name, const QString& label, const QString& help,
                                double QualityBar::* share) {
  addField(
      name, label, help,
      [share](const QuantizeOptions& options) {
        return qt(formatNumber(roundToDigits(100 * options.bar.*share, 6)));
      },
      [share](QuantizeOptions& options, const QString& text) {
        options.setLimit(share, typedNumber(QString(text).remove('%')) / 100);
      });
}

void QuantizeSettings::addChannelNumbers(const char* name, const QString& label, const QString& help,
                                         std::vector<double> ImageSettings::* numbers) {
  addField(
      name, label, help,
      [numbers](const QuantizeOptions& options) {
        return qt(join(options.settings.images.*numbers, ", ", formatNumber));
      },
      [numbers](QuantizeOptions& options, const QString& text) {
        options.settings.images.*numbers = typedNumbers(text);
        TrainingSettings{.images = options.settings.images}.requireValid();
      });
  fields_.back().edit->setPlaceholderText(tr("as in training"));
}

void QuantizeSettings::showRecipe() {
  const QuantizeOptions& options = document_.recipe().quantize;
  precision_->setCurrentIndex(static_cast<int>(options.settings.precision));
  integerPorts_->setChecked(options.settings.hasIntegerPorts);
  integerPorts_->setEnabled(options.settings.precision == Precision::Int8);
  form_->setRowVisible(automatic_,
                       options.floatCount || !options.staysInFloat.empty() || !options.unequalized.empty());
  for (const Field& field : fields_) {
    if (!field.edit->isModified()) field.edit->setText(field.textOf(options));
  }
}

}  // namespace gw
