#include "ui/train/setup_panel.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>
#include <QTabBar>
#include <QToolButton>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/train/network/model_making.h"
#include "ui/common/text.h"
#include "ui/common/typed_numbers.h"
#include "ui/common/widgets.h"
#include "ui/train/choice_form.h"
#include "ui/train/settings_forms.h"

namespace gw {
namespace {

QToolButton* framedButton(QAction* action) {
  QToolButton* button = toolButton(action);
  button->setAutoRaise(false);
  return button;
}

QLayout* sideBySide(QWidget* stretched, QWidget* fixed) {
  auto* row = new QHBoxLayout;
  row->setSpacing(4);
  row->addWidget(stretched, 1);
  row->addWidget(fixed);
  return row;
}

QLabel* wrappedNote(const char* name) {
  QLabel* label = plainLabel({}, "muted");
  label->setObjectName(name);
  label->setWordWrap(true);
  return label;
}

QToolButton* foldFor(QWidget* part) {
  auto* button = new QToolButton;
  button->setObjectName("moreSettings");
  button->setAutoRaise(true);
  const auto show = [button, part](bool isOpen) {
    part->setVisible(isOpen);
    button->setText(isOpen ? QObject::tr("▾ Fewer settings") : QObject::tr("▸ More settings"));
  };
  QObject::connect(button, &QToolButton::clicked, part, [show, part] { show(part->isHidden()); });
  show(false);
  return button;
}

/// Gives the fields of all forms one left edge.
void alignLabelsIn(const QWidget& forms) {
  QList<QLabel*> labels = forms.findChildren<QLabel*>();
  labels.removeIf([](const QLabel* label) { return label->property("role").isValid(); });
  int width = 0;
  for (const QLabel* label : labels) width = std::max(width, label->sizeHint().width());
  for (QLabel* label : labels) label->setMinimumWidth(width);
}

QString summaryOf(const Dataset& data) {
  const Shape shape = sampleShapeOf(data.inputs.front().values);
  QStringList parts{qt(formatCount(data.size(), "sample")),
                    qt(shape.size() > 1 ? formatShape(shape) : formatCount(elementCount(shape), "feature"))};
  if (!data.classNames.empty()) parts << QObject::tr("%1 classes").arg(data.classNames.size());
  return parts.join(", ");
}

void listSources(QComboBox& box, const TrainSetup& setup) {
  const std::filesystem::path& chosen = setup.choices().data.path;
  box.clear();
  box.addItem(chosen.empty() && setup.data()
                  ? QObject::tr("Built in: %1").arg(qt(setup.data()->title).toLower())
                  : QObject::tr("Built in"),
              "");
  if (const auto fashion = installedFashionMnist()) box.addItem("Fashion-MNIST", qt(fashion->string()));
  if (box.findData(qt(chosen.string())) < 0) box.addItem(qt(chosen.filename().string()), qt(chosen.string()));
  box.setCurrentIndex(box.findData(qt(chosen.string())));
  box.insertSeparator(box.count());
  box.addItems({QObject::tr("File…"), QObject::tr("Folder…")});
}

}  // namespace

SetupPanel::SetupPanel(TrainSetup& setup, TrainSchedule& schedule, const Actions& actions)
    : setup_(setup), schedule_(schedule), actions_(actions) {
  QTabBar* tasks = tabBar("trainTasks", {tr("Network"), tr("Word vectors")});
  QWidget* samples = createDataForm();
  QWidget* text = createTextForm();
  QWidget* images = imagesForm(setup);
  QWidget* usual = networkForm(setup);
  QWidget* rare = rareSettingsForm(setup);
  QWidget* network = column({headerBar(tr("Training")), usual, foldFor(rare), rare});
  QWidget* words = column({headerBar(tr("Training")), wordsForm(setup)});
  locked_ = {tasks, samples, images, text, usual, rare, words};
  QWidget* content =
      column({samples, images, text, headerBar(tr("Learning rate")), createScheduleForm(), network, words});
  qobject_cast<QBoxLayout*>(content->layout())->addStretch(1);
  alignLabelsIn(*content);
  auto* scroll = new QScrollArea;
  scroll->setFrameShape(QFrame::NoFrame);
  scroll->setWidgetResizable(true);
  scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  scroll->setWidget(content);
  scroll->setMinimumWidth(270);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({tasks, scroll}));
  connect(tasks, &QTabBar::currentChanged, this, [this](int index) {
    setup_.edit(tr("Change Task"), [&](TrainChoices& choices) { choices.trainsWords = index == 1; });
  });
  const auto showTask = [=, this] {
    const bool trainsWords = setup_.choices().trainsWords;
    tasks->setCurrentIndex(trainsWords ? 1 : 0);
    for (QWidget* part : {samples, network}) part->setVisible(!trainsWords);
    for (QWidget* part : {text, words}) part->setVisible(trainsWords);
    // It stays while other images are being read, or cannot be.
    if (setup_.data() || trainsWords || !setup_.columns().empty())
      images->setVisible(!trainsWords && setup_.data() && setup_.data()->holdsImages());
  };
  images->hide();
  connect(&setup, &TrainSetup::changed, this, showTask);
  showTask();
}

void SetupPanel::setLocked(bool isLocked) {
  for (QWidget* part : locked_) part->setEnabled(!isLocked);
}

QString SetupPanel::hiddenWidths() const {
  return findChild<QLineEdit*>("hiddenWidths")->text();
}

QWidget* SetupPanel::createDataForm() {
  auto* form = new ChoiceForm(setup_);
  QComboBox* source = narrowComboBox("dataSource");
  QComboBox* target = narrowComboBox("target");
  QLabel* summary = wrappedNote("dataSummary");
  auto* model = new ElidedLabel("plain");
  model->setObjectName("trainedModel");
  form->rows().addRow(tr("Model"), model);
  form->rows().addRow(tr("Data"), source);
  form->rows().addRow(summary);
  form->rows().addRow(tr("Target"), target);
  QCheckBox* standardizes =
      form->addFlag("standardizes", tr("Standardize the features"),
                    [](TrainChoices& choices) -> bool& { return choices.network.standardizes; });
  standardizes->setToolTip(tr("To zero mean and unit deviation, by nodes that are saved with the model"));
  auto* widths = new QLineEdit("64, 64");
  widths->setObjectName("hiddenWidths");
  widths->setToolTip(tr("The widths of a new MLP's hidden layers"));
  form->rows().addRow(tr("Layers"), sideBySide(widths, framedButton(actions_.newMlp)));
  connect(source, &QComboBox::activated, this, [=, this](int index) {
    const QVariant path = source->itemData(index);
    if (path.isValid())
      return setup_.edit(tr("Choose Data"), [&](TrainChoices& choices) {
        if (choices.data.path != toPath(path.toString())) choices.data = {toPath(path.toString())};
      });
    (index + 1 == source->count() ? actions_.chooseFolder : actions_.chooseData)->trigger();
    listSources(*source, setup_);
  });
  connect(target, &QComboBox::textActivated, this, [this](const QString& name) {
    setup_.edit(tr("Choose Target"), [&](TrainChoices& choices) {
      choices.data.target = name.toStdString();
      choices.data.columns.dropped.erase(choices.data.target);
      choices.data.columns.kept.erase(choices.data.target);
    });
  });
  form->follow([=, this] {
    const Dataset* dataset = setup_.data().get();
    listSources(*source, setup_);
    summary->setText(dataset ? summaryOf(*dataset) : QString(" "));
    model->setText(setup_.model() ? qt(setup_.modelSource().displayName()) : tr("none yet"));
    target->clear();
    for (const Column& column : setup_.columns()) {
      target->addItem(qt(column.name));
      if (column.role == Column::Role::Target) target->setCurrentIndex(target->count() - 1);
    }
    form->rows().setRowVisible(target, target->count() > 0);
    form->rows().setRowVisible(
        standardizes, setup_.choices().network.standardizes ||
                          (target->count() > 0 && setup_.model() && !hasStandardizing(*setup_.model())));
  });
  return form;
}

QWidget* SetupPanel::createTextForm() {
  auto* form = new ChoiceForm(setup_);
  auto* name = new ElidedLabel("muted");
  QLabel* summary = wrappedNote("textSummary");
  form->rows().addRow(sideBySide(name, framedButton(actions_.chooseText)));
  form->rows().addRow(summary);
  form->addCount("leastCount", tr("Least count"),
                 [](TrainChoices& choices) -> std::int64_t& { return choices.corpus.leastCount; })
      ->setToolTip(tr("Rarer words are left out"));
  form->addFlag("keepsSpelling", tr("Keep capitals and punctuation"),
                [](TrainChoices& choices) -> bool& { return choices.corpus.keepsSpelling; });
  form->follow([=, this] {
    name->setText(setup_.choices().text.empty() ? tr("No text yet")
                                                : qt(setup_.choices().text.filename().string()));
    const EmbeddingTask* task = setup_.wordsTask().get();
    summary->setText(
        task ? tr("%1 in the vocabulary").arg(qt(formatCount(std::ssize(task->corpus().words), "word")))
             : QString(" "));
  });
  return form;
}

QWidget* SetupPanel::createScheduleForm() {
  auto* form = new ChoiceForm(setup_);
  QComboBox* forms = narrowComboBox("scheduleForm");
  forms->addItems({tr("Warm-up and cosine"), tr("Linear decay"), tr("Constant"), tr("Tenfold drops"),
                   tr("As drawn in Schedules")});
  auto* peak = new QLineEdit;
  peak->setObjectName("peakRate");
  peak->setAccessibleName(tr("Peak rate"));
  form->rows().addRow(tr("Form"), forms);
  form->rows().addRow(tr("Peak"), sideBySide(peak, framedButton(actions_.findRate)));
  const auto show = [=, this] {
    forms->setCurrentIndex(static_cast<int>(schedule_.form()));
    if (!peak->isModified()) peak->setText(qt(formatNumber(schedule_.peak())));
  };
  connect(forms, &QComboBox::activated, this,
          [this](int index) { schedule_.choose(static_cast<TrainSchedule::Form>(index), schedule_.peak()); });
  connect(peak, &QLineEdit::editingFinished, this, [=, this] {
    if (!peak->isModified()) return;
    peak->setModified(false);
    try {
      if (typedNumber(peak->text()) <= 0) failUsage("the peak rate must be above zero");
      schedule_.setPeak(typedNumber(peak->text()));
    } catch (const Error& error) {
      show();
      emit setup_.refused(qt(error.what()));
    }
  });
  connect(&schedule_, &TrainSchedule::changed, this, show);
  show();
  return form;
}

}  // namespace gw
