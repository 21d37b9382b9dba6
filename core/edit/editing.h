#pragma once

#include "core/edit/names.h"
#include "core/reduce/driver.h"
#include "core/reduce/rewriter.h"

namespace gw {

/// One edit being made. The facts are those from before it, and only there if its kind infers.
class Editing : public Rewriter {
 public:
  Editing(Model& model, const FactTable& known, const Edit& what, std::vector<Edit> run)
      : Rewriter(model, known), edit(what), shapesThatFollow(std::move(run)) {}

  ValueId tensor(std::string_view field = "tensor") const { return tensorNamed(model(), edit[field]); }
  /// The same, for what can only be done in the main graph.
  ValueId mainTensor(std::string_view name) const;
  NodeId namedNode() const { return nodeNamed(model(), edit["node"]); }
  std::int64_t number(std::string_view field, std::int64_t least, std::int64_t most) const;
  /// The uses of a tensor by the node in the field "reader", or without one all of them.
  std::vector<Use> chosenUses(ValueId id) const;
  /// As the model declares it, or else as it is inferred. Throws if its type or its rank is unknown.
  Port portFor(ValueId id) const;

  void setPorts(PortSide side, const std::vector<Port>& ports);
  /// Takes its notes along.
  void renameWithNotes(ValueId id, const std::string& name);
  /// Gives `heir` the name of `old`, which gets a suffix.
  void passNameOn(ValueId old, ValueId heir, std::string_view suffix);
  /// The nodes of the main graph that no output needs, and the weights and inputs that only they read.
  void dropUnneeded();

  const Edit& edit;
  /// Shapes that are set one after the other only make sense together, so the first that applies sets them
  /// all.
  std::vector<Edit> shapesThatFollow;
};

/// The edit with which the run of shapes begins that the one at `index` is part of.
std::size_t startOfRun(const Edits& edits, std::size_t index);

/// How many edits at the start of both lists have the same effect in each.
std::size_t settledInBoth(const Edits& first, const Edits& second);

/// Applies those from `first` on that are switched on, to the result of those before. One that cannot be
/// applied changes nothing and is listed in `skippedEdits`. Each of the others is an entry of the journal,
/// whose pass is its index plus one.
Derivation applyEdits(Derivation sofar, const Edits& edits, std::size_t first = 0,
                      const Progress& progress = {});

}  // namespace gw
