#include "ui/train/settings_forms.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>

#include "core/base/text.h"
#include "core/train/loop/updater.h"
#include "ui/common/text.h"
#include "ui/train/choice_form.h"

namespace gw {
namespace {

template <class T>
ChoiceForm::Accessor<T> networkField(T TrainingSettings::* field) {
  return [field](TrainChoices& choices) -> T& { return choices.network.*field; };
}

template <class T>
ChoiceForm::Accessor<T> wordsField(T EmbeddingSettings::* field) {
  return [field](TrainChoices& choices) -> T& { return choices.words.*field; };
}

void addLossList(ChoiceForm& form, const TrainSetup& setup) {
  const QStringList titles{QObject::tr("Cross-entropy"), QObject::tr("Binary cross-entropy"),
                           QObject::tr("Mean squared error"), QObject::tr("Mean absolute error")};
  QComboBox* box = form.addList(
      "loss", QObject::tr("Loss"), QStringList(QString()) + titles,
      [](const TrainChoices& choices) {
        return choices.network.loss ? static_cast<int>(*choices.network.loss) + 1 : 0;
      },
      [](TrainChoices& choices, int index) {
        choices.network.loss = index == 0 ? std::nullopt : std::optional(static_cast<Loss>(index - 1));
      });
  form.follow([box, titles, &setup] {
    const bool isKnown = setup.task() && !setup.choices().network.loss;
    box->setItemText(
        0,
        isKnown
            ? QObject::tr("Auto: %1").arg(titles.at(static_cast<int>(setup.task()->targets.loss)).toLower())
            : QObject::tr("Automatic"));
  });
}

}  // namespace

QWidget* networkForm(TrainSetup& setup) {
  auto* form = new ChoiceForm(setup);
  addLossList(*form, setup);
  QStringList titles;
  for (const Updater& updater : updaters()) titles << qt(updater.title);
  form->addList(
      "updater", QObject::tr("Updater"), titles,
      [](const TrainChoices& choices) {
        return static_cast<int>(&updaterNamed(choices.network.updater) - updaters().data());
      },
      [](TrainChoices& choices, int index) { choices.network.updater = updaters()[index].name; });
  form->addCount("trainBatch", QObject::tr("Batch"), networkField(&TrainingSettings::batch));
  form->addCount("trainEpochs", QObject::tr("Epochs"), networkField(&TrainingSettings::epochs));
  QLineEdit* validation =
      form->addOptional("validation", QObject::tr("Validation"), networkField(&TrainingSettings::validation));
  validation->setToolTip(QObject::tr("The share of the samples that is held back, such as 0.2 or 20%"));
  form->follow([validation, &setup] {
    validation->setPlaceholderText(setup.data() && setup.data()->heldOut > 0 ? QObject::tr("its test set")
                                                                             : "0.1");
  });
  form->addCount("trainSeed", QObject::tr("Seed"), networkField(&TrainingSettings::seed));
  form->addFlag("shuffles", QObject::tr("Shuffle every epoch"), networkField(&TrainingSettings::shuffles));
  form->addFlag("reinitializes", QObject::tr("Start from random weights"),
                networkField(&TrainingSettings::reinitializes));
  return form;
}

QWidget* regularizationForm(TrainSetup& setup) {
  auto* form = new ChoiceForm(setup);
  QLineEdit* momentum = form->addOptional("momentum", QObject::tr("Momentum"), &TrainChoices::momentum);
  QLineEdit* decay = form->addOptional("decay", QObject::tr("Decay"), &TrainChoices::decay);
  decay->setToolTip(QObject::tr("Weight decay apart from the gradient, as in AdamW"));
  form->follow([momentum, decay, &setup] {
    const Updater& updater = updaterNamed(setup.choices().network.updater);
    momentum->setEnabled(updater.usesMomentum());
    momentum->setPlaceholderText(qt(formatNumber(updater.defaults.momentum)));
    decay->setPlaceholderText(qt(formatNumber(updater.defaults.decay)));
  });
  form->addNumber("l1", QObject::tr("L1"), "0", networkField(&TrainingSettings::l1));
  form->addNumber("l2", QObject::tr("L2"), "0", networkField(&TrainingSettings::l2));
  form->addNumber("clipNorm", QObject::tr("Clip length"), QObject::tr("no limit"),
                  networkField(&TrainingSettings::clipNorm));
  form->addNumber("clipValue", QObject::tr("Clip value"), QObject::tr("no limit"),
                  networkField(&TrainingSettings::clipValue));
  return form;
}

QWidget* workersForm(TrainSetup& setup) {
  auto* form = new ChoiceForm(setup);
  form->addCount("workers", QObject::tr("Workers"), networkField(&TrainingSettings::workers))
      ->setToolTip(QObject::tr("Each has a copy of the model and a share of every batch"));
  form->addCount("threads", QObject::tr("Threads each"), networkField(&TrainingSettings::threads));
  QComboBox* sharing = form->addList(
      "sharing", QObject::tr("Sharing"), {QObject::tr("Exact"), QObject::tr("Threshold")},
      [](const TrainChoices& choices) { return static_cast<int>(choices.network.sharing); },
      [](TrainChoices& choices, int index) { choices.network.sharing = static_cast<UpdateSharing>(index); });
  sharing->setToolTip(
      QObject::tr("Exact sums the gradients. Threshold sends only the updates that have grown large."));
  form->follow([sharing, &setup] { sharing->setEnabled(setup.choices().network.workers > 1); });
  return form;
}

QWidget* wordsForm(TrainSetup& setup) {
  auto* form = new ChoiceForm(setup);
  form->addList(
      "method", QObject::tr("Method"), {QObject::tr("Skip-gram"), QObject::tr("CBOW")},
      [](const TrainChoices& choices) { return static_cast<int>(choices.words.method); },
      [](TrainChoices& choices, int index) { choices.words.method = static_cast<EmbeddingMethod>(index); });
  form->addCount("width", QObject::tr("Width"), wordsField(&EmbeddingSettings::width));
  form->addCount("window", QObject::tr("Window"), wordsField(&EmbeddingSettings::window));
  form->addCount("negatives", QObject::tr("Negatives"), wordsField(&EmbeddingSettings::negatives));
  form->addFlag("usesTree", QObject::tr("Hierarchical softmax"), wordsField(&EmbeddingSettings::usesTree));
  form->addNumber("subsampling", QObject::tr("Subsampling"), QObject::tr("keep all"),
                  wordsField(&EmbeddingSettings::subsampling));
  form->addCount("wordEpochs", QObject::tr("Epochs"), wordsField(&EmbeddingSettings::epochs));
  form->addCount("wordSeed", QObject::tr("Seed"), wordsField(&EmbeddingSettings::seed));
  form->addCount("shards", QObject::tr("Shards"), wordsField(&EmbeddingSettings::shards))
      ->setToolTip(QObject::tr("Each holds some columns of every vector"));
  return form;
}

}  // namespace gw
