#include "ui/graph/values/value_actions.h"

#include "core/base/mapped_file.h"
#include "core/base/text.h"
#include "core/compare/pairing.h"
#include "core/edit/names.h"
#include "core/onnx/model_file.h"
#include "core/run/difference.h"
#include "core/stages/runtime_profile.h"
#include "ui/common/text.h"
#include "ui/graph/values/tensor_panel.h"

namespace gw {
namespace {

using ModelPair = std::array<std::shared_ptr<const Model>, 2>;

QString sampleNameOf(const Recipe& recipe) {
  return recipe.inputsFile.empty() ? QObject::tr("made-up inputs")
                                   : qt(recipe.inputsFile.filename().string());
}

TensorPanel::Findings valuesInBoth(const ModelPair& models, PickedEdge picked, const Recipe& recipe,
                                   double tolerance, const Progress& progress) {
  const SampleRun sample(*models[0], *models.at(models[1] ? 1 : 0), recipe, decodeImage, progress);
  const std::size_t own = picked.side == Side::Before ? 0 : 1;
  TensorPanel::Findings findings{.remark = QObject::tr("On %1.").arg(sampleNameOf(recipe))};
  std::vector<Tensor> tensors;
  for (std::size_t side = 0; side < models.size() && models.at(side); ++side) {
    const QString caption = side == 0 ? QObject::tr("Before") : QObject::tr("After");
    const ValueId id =
        side == own ? picked.tensor : Counterparts(*models.at(own), *models.at(side)).of(picked.tensor);
    try {
      if (!id) fail("this model has no such tensor");
      tensors.push_back(
          valuesOf(*models.at(side), id, side == 0 ? sample.before : sample.after, sample.options));
      findings.exhibits.push_back(Exhibit::of(caption + " · ", tensors.back(), progress));
    } catch (const Error& error) {
      findings.exhibits.push_back({caption, QObject::tr("No values: %1.").arg(qt(error.what()))});
    }
  }
  if (tensors.size() < 2) return findings;
  const Difference difference = differenceOf(tensors[0], tensors[1], tolerance);
  if (!difference.complaint.empty()) {
    findings.remark += QObject::tr(" Afterwards it %1.").arg(qt(difference.complaint));
  } else {
    findings.remark += QObject::tr(" The largest difference is %1, within the tolerance.")
                           .arg(qt(formatNumber(roundToDigits(difference.largest, 1))));
  }
  return findings;
}

/// For the model that the profile fits best, or for both if it fits them alike.
std::vector<ShownProfile> profilesFor(const ModelPair& models, const std::filesystem::path& path) {
  const std::vector<ProfiledNode> profile = parseRuntimeProfile(MappedFile(path).bytes());
  std::vector<ShownProfile> best;
  std::size_t most = 0;
  for (const std::shared_ptr<const Model>& model : models) {
    if (!model) continue;
    ProfileMatch match = matchProfile(profile, *model);
    if (match.matched > most) best.clear();
    most = std::max(most, match.matched);
    if (match.matched == most) best.push_back({model, std::move(match.seconds)});
  }
  if (2 * most <= profile.size())
    fail("it is the profile of another model: this one has {} of its {}",
         formatCount(static_cast<std::int64_t>(most)), formatCount(std::ssize(profile), "node"));
  return best;
}

}  // namespace

ValueActions::ValueActions(GraphDocument& document, QWidget& owner)
    : QObject(&owner),
      document_(document),
      actions_(owner, [&document] { return document.opened() != nullptr; }),
      showValues_(actions_.add(
          actions_.run, "showValues", tr("Show &Values"), Qt::Key_D, [this] { showSelectedValues(); },
          [this] { return selectedTensor().has_value(); })),
      chooseSample_(actions_.add(
          actions_.run, "chooseSample", tr("Choose &Sample…"), Qt::CTRL | Qt::Key_I,
          [this, &owner] {
            askToOpen(
                &owner, tr("Choose Sample"),
                tr("Pictures, tables and arrays (*.png *.jpg *.jpeg *.bmp *.csv *.tsv *.npz);;All files (*)"),
                [this](const QString& path) { useSample(path); });
          })),
      openProfile_(actions_.add(actions_.run, "openProfile", tr("Colour by ONNX Runtime's Pr&ofile…"), {},
                                [this, &owner] {
                                  askToOpen(&owner, tr("Open Profile"), tr("ONNX Runtime profiles (*.json)"),
                                            [this](const QString& path) { readProfile(path); });
                                })),
      panel_(new TensorPanel(chooseSample_)) {
  chooseSample_->setIconText(tr("Sample…"));
  actions_.add(actions_.run, "firstNaN", tr("Go to First &NaN"), Qt::CTRL | Qt::Key_J,
               [this] { goToFirstNaN(); });
  actions_.add(
      actions_.run, "firstDeparture", tr("Go to First &Difference"), Qt::Key_J,
      [this] {
        document_.setColoring(Coloring::Difference);
        awaitsDepartures_ = true;
        goToFirstDeparture();
      },
      [this] { return document_.reduced() && !document_.isReducing(); });

  connect(&document, &GraphDocument::selectionChanged, this, &ValueActions::followSelection);
  connect(&document, &GraphDocument::editedChanged, panel_, &TensorPanel::dismiss);
  connect(&document, &GraphDocument::recipeChanged, this, &ValueActions::followSelection);
  connect(&document, &GraphDocument::reductionChanged, this, [this] {
    searching_.discard();
    followSelection();
  });
  connect(&document.analysis(), &ModelAnalysis::departuresChanged, this, &ValueActions::goToFirstDeparture);
  actions_.update();
}

QList<Job*> ValueActions::jobs() {
  return {&panel_->job(), &searching_, &reading_};
}

void ValueActions::useSample(const QString& path) {
  Recipe recipe = document_.recipe();
  recipe.inputsFile = toPath(path);
  document_.setRecipe(std::move(recipe), tr("Choose Sample"));
}

std::optional<PickedEdge> ValueActions::selectedTensor() const {
  const Selection& selection = document_.selection();
  if (!document_.before() || selection.edge) return selection.edge;
  if (selection.port) {
    const ValueId port = findTensor(document_.before()->model, *selection.port);
    return port ? std::optional(PickedEdge{port}) : std::nullopt;
  }
  if (!selection.node || !selection.others.empty()) return std::nullopt;
  const ValueId result = document_.modelOf(selection.node).node(selection.node).firstOutput();
  const Side side = document_.before()->model.has(selection.node) ? Side::Before : Side::After;
  return result ? std::optional(PickedEdge{result, {}, side}) : std::nullopt;
}

void ValueActions::followSelection() {
  actions_.update();
  const bool isWanted =
      panel_->isShowingValues() || (document_.selection().edge && !document_.recipe().inputsFile.empty());
  if (isWanted && selectedTensor()) showSelectedValues();
}

void ValueActions::showSelectedValues() {
  const PickedEdge picked = selectedTensor().value();
  const bool isOfMoment = picked.side == Side::Before || document_.model(Side::After)->has(picked.tensor);
  const ModelPair models{document_.model(Side::Before),
                         isOfMoment ? document_.model(Side::After) : document_.finalModel(Side::After)};
  panel_->showValues(
      qt(models.at(picked.side == Side::Before ? 0 : 1)->value(picked.tensor).name),
      [models, picked, recipe = document_.recipe(), tolerance = document_.tolerance()](
          const Progress& progress) { return valuesInBoth(models, picked, recipe, tolerance, progress); });
}

void ValueActions::showWeight(Side side, ValueId weight) {
  const std::shared_ptr<const Model> model = document_.finalModel(side);
  panel_->showWeight(qt(model->value(weight).name), [model, weight](const Progress& progress) {
    requireDataUnchanged(*model);
    const StoredTensorPtr stored =
        model->value(weight).weight ? model->value(weight).weight : fixedTensorOf(*model, weight);
    return TensorPanel::Findings{{Exhibit::of({}, stored->tensor, progress)}};
  });
}

void ValueActions::goToFirstNaN() {
  const ModelPair models{document_.finalModel(Side::Before), document_.finalModel(Side::After)};
  searching_.start(tr("Looking for NaNs"), [this, models,
                                            recipe = document_.recipe()](const Progress& progress) {
    const SampleRun sample(*models[0], *models.at(models[1] ? 1 : 0), recipe, decodeImage, progress);
    const NodeId before = firstNaN(*models[0], sample.before, sample.options);
    const NodeId after = before || !models[1] ? NodeId() : firstNaN(*models[1], sample.after, sample.options);
    return [this, before, after] {
      if (before || after) return goTo(before ? before : after, before ? Side::Before : Side::After);
      emit noted(tr("No tensor holds a NaN on %1.").arg(sampleNameOf(document_.recipe())));
    };
  });
}

void ValueActions::goToFirstDeparture() {
  if (document_.analysis().areDeparturesComing() || !std::exchange(awaitsDepartures_, false)) return;
  const Departures* departures = document_.analysis().departures();
  if (!departures) return;
  const auto first = std::ranges::find_if(
      departures->order,
      [&, tolerance = document_.tolerance()](NodeId id) { return departures->actual.at(id) > tolerance; });
  if (first != departures->order.end()) return goTo(*first, Side::After);
  emit noted(
      tr("The results of the %1 that can be compared are within the tolerance on %2.")
          .arg(qt(formatCount(std::ssize(departures->order), "node")), sampleNameOf(document_.recipe())));
}

void ValueActions::goTo(NodeId node, Side side) {
  if (document_.moment() && !document_.moment()->isFinal())
    document_.showMoment(document_.reduced()->journal.size());
  document_.select({.node = node, .side = side});
  showSelectedValues();
}

void ValueActions::readProfile(const QString& path) {
  const ModelPair models{document_.finalModel(Side::Before), document_.finalModel(Side::After)};
  reading_.start(tr("Reading the profile"), [this, models, path](const Progress& /*progress*/) {
    return [this, profiles = explainFailure([&] { return path.toStdString(); },
                                            [&] { return profilesFor(models, toPath(path)); })] {
      document_.setProfiles(profiles);
    };
  });
}

}  // namespace gw
