#include "ui/train/settings_forms.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QToolButton>

#include "core/base/text.h"
#include "core/graph/bindings.h"
#include "core/train/loop/updater.h"
#include "ui/common/text.h"
#include "ui/common/typed_numbers.h"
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

void addPlateauRows(ChoiceForm& form, TrainSetup& setup) {
  auto* isOn = new QCheckBox(QObject::tr("Reduce the rate on a plateau"));
  isOn->setObjectName("plateau");
  isOn->setToolTip(QObject::tr("As ReduceLROnPlateau does, on top of the schedule"));
  form.rows().addRow(isOn);
  QObject::connect(isOn, &QCheckBox::clicked, &setup, [isOn, &setup](bool isChecked) {
    setup.edit(isOn->text(), [&](TrainChoices& choices) {
      choices.network.plateau = isChecked ? PlateauSettings{10} : PlateauSettings();
    });
  });
  const std::array lines{
      form.addCount("plateauPatience", QObject::tr("Patience"),
                    [](TrainChoices& choices) -> std::int64_t& {
                      std::optional<std::int64_t>& patience = choices.network.plateau.patience;
                      return patience ? *patience : patience.emplace();
                    }),
      form.addNumber("plateauFactor", QObject::tr("Factor"), "0",
                     [](TrainChoices& choices) -> double& { return choices.network.plateau.factor; }),
      form.addNumber("plateauThreshold", QObject::tr("Threshold"), "0",
                     [](TrainChoices& choices) -> double& { return choices.network.plateau.threshold; }),
      form.addCount("plateauCooldown", QObject::tr("Cooldown"),
                    [](TrainChoices& choices) -> std::int64_t& { return choices.network.plateau.cooldown; }),
      form.addNumber("plateauLeastRate", QObject::tr("Min lr"), "0",
                     [](TrainChoices& choices) -> double& { return choices.network.plateau.leastRate; })};
  form.follow([=, &form, &setup] {
    isOn->setChecked(setup.choices().network.plateau.patience.has_value());
    for (QLineEdit* line : lines) form.rows().setRowVisible(line, isOn->isChecked());
  });
}

void addChannelNumbers(ChoiceForm& form, const char* name, const QString& label,
                       std::vector<double> ImageSettings::* field, const char* none) {
  QLineEdit* line = form.addLine(
      name, label,
      [field](const TrainChoices& choices) {
        return qt(join(choices.network.images.*field, ", ", formatNumber));
      },
      [field](TrainChoices& choices, const QString& text) {
        choices.network.images.*field = typedNumbers(text);
      });
  line->setToolTip(QObject::tr("For each channel, of pixels that lie from 0 to 1"));
  form.follow([=, &form] {
    const TrainingTask* task = form.setup().task().get();
    const bool isKnown = task && task->feeds.front().imageSteps;
    line->setPlaceholderText(
        isKnown ? qt(join(task->feeds.front().imageSteps->settings.*field, ", ", formatNumber)) : none);
  });
}

}  // namespace

QWidget* networkForm(TrainSetup& setup) {
  auto* form = new ChoiceForm(setup);
  addLossList(*form, setup);
  QStringList titles;
  for (const Updater& updater : updaters()) titles << qt(updater.title);
  form->addList(
      "updater", QObject::tr("Optimizer"), titles,
      [](const TrainChoices& choices) {
        return static_cast<int>(&updaterNamed(choices.network.updater) - updaters().data());
      },
      [](TrainChoices& choices, int index) { choices.network.updater = updaters()[index].name; });
  form->addCount("trainBatch", QObject::tr("Batch size"), networkField(&TrainingSettings::batch));
  form->addCount("trainEpochs", QObject::tr("Epochs"), networkField(&TrainingSettings::epochs));
  QLineEdit* validation =
      form->addOptional("validation", QObject::tr("Validation"), networkField(&TrainingSettings::validation));
  validation->setToolTip(QObject::tr("The share of the samples that is held back, such as 0.2 or 20%"));
  form->follow([validation, &setup] {
    validation->setPlaceholderText(setup.data() && setup.data()->heldOut > 0 ? QObject::tr("its test set")
                                                                             : "0.1");
  });
  QLineEdit* patience = form->addLine(
      "patience", QObject::tr("Early stopping"),
      [](const TrainChoices& choices) {
        return choices.network.patience > 0 ? QString::number(choices.network.patience) : QString();
      },
      [](TrainChoices& choices, const QString& text) {
        choices.network.patience = text.isEmpty() ? 0 : typedCount(text);
      });
  patience->setPlaceholderText(QObject::tr("never"));
  patience->setToolTip(QObject::tr("Stop after this many epochs without a lower validation loss"));
  addPlateauRows(*form, setup);
  return form;
}

QWidget* imagesForm(TrainSetup& setup) {
  auto* form = new ChoiceForm(setup);
  const auto present = [&setup] {
    return setup.data()
               ? ImageShape::of(sampleShapeOf(setup.data()->inputs.front().values)).value_or(ImageShape())
               : ImageShape();
  };
  QLineEdit* size = form->addLine(
      "imageSize", QObject::tr("Image size"),
      [](const TrainChoices& choices) {
        const std::optional<ImageShape> image = ImageShape::of(choices.data.sampleShape);
        return image ? qt(formatShape({image->height, image->width})) : QString();
      },
      [present](TrainChoices& choices, const QString& text) {
        const Shape sides = text.isEmpty() ? Shape() : parseShape(text.toStdString());
        if (sides.size() > 2 || elementCount(sides) == 0) failUsage("give one side, or a height and a width");
        choices.data.sampleShape = sides.empty() ? Shape()
                                                 : ImageShape{present().channels, sides.front(), sides.back(),
                                                              present().channelsLast}
                                                       .sampleShape();
      });
  form->follow([=, &setup] {
    const std::optional<ImageShape> taken = ImageShape::of(setup.assembly().needs.input);
    const bool isFixed = (taken && taken->height > 0 && taken->width > 0) ||
                         (setup.data() && !setup.data()->inputs.front().read);
    size->setEnabled(!isFixed || !size->text().isEmpty());
    size->setPlaceholderText(qt(formatShape({present().height, present().width})));
    size->setToolTip(isFixed ? QObject::tr("The model or the data fixes it") : QObject::tr("Height × width"));
  });
  addChannelNumbers(*form, "imageMean", QObject::tr("Mean"), &ImageSettings::mean, "0");
  addChannelNumbers(*form, "imageStd", QObject::tr("Std"), &ImageSettings::deviation, "1");
  auto* imageNet = new QToolButton;
  imageNet->setObjectName("imageNet");
  imageNet->setText(QObject::tr("Use ImageNet's"));
  form->rows().addRow(QString(" "), imageNet);
  QObject::connect(imageNet, &QToolButton::clicked, &setup, [&setup] {
    setup.edit(QObject::tr("Use ImageNet's Mean and Std"), [](TrainChoices& choices) {
      choices.network.images.mean = {0.485, 0.456, 0.406};
      choices.network.images.deviation = {0.229, 0.224, 0.225};
    });
  });
  form->addCount("cropPadding", QObject::tr("Random crop"),
                 [](TrainChoices& choices) -> std::int64_t& { return choices.network.images.cropPadding; })
      ->setToolTip(QObject::tr("RandomCrop's padding: images move by up to this many pixels"));
  form->addFlag("flips", QObject::tr("Random horizontal flip"),
                [](TrainChoices& choices) -> bool& { return choices.network.images.flips; });
  return form;
}

QWidget* rareSettingsForm(TrainSetup& setup) {
  auto* form = new ChoiceForm(setup);
  QLineEdit* momentum = form->addOptional("momentum", QObject::tr("Momentum"), &TrainChoices::momentum);
  QLineEdit* decay = form->addOptional("decay", QObject::tr("Weight decay"), &TrainChoices::decay);
  decay->setToolTip(QObject::tr("Weight decay apart from the gradient, as in AdamW"));
  form->follow([momentum, decay, &setup] {
    const Updater& updater = updaterNamed(setup.choices().network.updater);
    momentum->setEnabled(updater.usesMomentum());
    momentum->setPlaceholderText(qt(formatNumber(updater.defaults.momentum)));
    decay->setPlaceholderText(qt(formatNumber(updater.defaults.decay)));
  });
  form->addNumber("l1", QObject::tr("L1"), "0", networkField(&TrainingSettings::l1));
  form->addNumber("l2", QObject::tr("L2"), "0", networkField(&TrainingSettings::l2))
      ->setToolTip(QObject::tr("Added to the gradient, as weight_decay of SGD and Adam is"));
  form->addNumber("clipNorm", QObject::tr("Clip grad norm"), QObject::tr("no limit"),
                  networkField(&TrainingSettings::clipNorm));
  form->addNumber("clipValue", QObject::tr("Clip grad value"), QObject::tr("no limit"),
                  networkField(&TrainingSettings::clipValue));
  form->addCount("trainSeed", QObject::tr("Seed"), networkField(&TrainingSettings::seed));
  form->addFlag("shuffles", QObject::tr("Shuffle every epoch"), networkField(&TrainingSettings::shuffles));
  form->addFlag("reinitializes", QObject::tr("Start from random weights"),
                networkField(&TrainingSettings::reinitializes));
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
