#pragma once

#include <array>
#include <map>

#include <QObject>

#include "core/run/arena_run.h"
#include "core/stages/fitting.h"
#include "core/stages/memory_study.h"

/// What the Memory workspace derives in the background.
namespace gw {

struct PlanRequest {
  PlanSubject subject;
  PlanOptions options;
  /// A sample is planned at likely sizes where none are bound, so that it shows something at once.
  bool completesSizes = false;

  std::shared_ptr<const MappedPlan> plan(const Progress& progress, const InterimMaps& onInterim = {}) const;
  bool operator==(const PlanRequest&) const = default;
};

/// The user's own, and the one beside it.
struct Plans {
  std::array<std::optional<PlanRequest>, 2> requests;
  std::array<std::shared_ptr<const MappedPlan>, 2> plans;
  std::optional<Bindings> suggestion;
};

struct PlansKey {
  std::array<std::optional<PlanRequest>, 2> requests;
  /// Spares planning again what is among them.
  Plans known;
  InterimMaps onInterim;

  static QString title() { return QObject::tr("Planning memory"); }
  Plans derive(const Progress& progress) const;
  bool operator==(const PlansKey& other) const { return requests == other.requests; }
};

using ArenaSizes = std::map<Alternative, std::int64_t>;

struct AlternativesKey {
  std::map<Alternative, PlanRequest> requests;

  static QString title() { return QObject::tr("Trying alternatives"); }
  ArenaSizes derive(const Progress& progress) const;
  bool operator==(const AlternativesKey&) const = default;
};

struct PlotKey {
  std::shared_ptr<const MappedPlan> planned;
  std::string dim;

  static QString title() { return QObject::tr("Plotting"); }
  auto derive(const Progress& progress) const {
    return arenaAgainst(dim, planned->subject, planned->plan().options, progress);
  }
  bool operator==(const PlotKey&) const = default;
};

struct OffersKey {
  StagedModelPtr staged;
  /// With only what fitting reads.
  Recipe recipe;
  std::int64_t budget;

  static QString title() { return QObject::tr("Looking for a fit"); }
  FitOffers derive(const Progress& progress) const { return offersFor(*staged, recipe, budget, progress); }
  bool operator==(const OffersKey&) const = default;
};

struct ArenaRunKey {
  std::shared_ptr<const MappedPlan> planned;

  static QString title() { return QObject::tr("Running in the arena"); }
  ArenaRun derive(const Progress& progress) const;
  bool operator==(const ArenaRunKey&) const = default;
};

}  // namespace gw
