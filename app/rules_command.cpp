#include <fmt/core.h>

#include "app/command.h"
#include "core/reduce/rules/standard_sets.h"

namespace gw {

Command rulesCommand() {
  return {"rules", "List the rewrite rules", {}, [](FileGate& /*gate*/) {
            for (const OptimizerSet& set : standardSets()) {
              fmt::print("{}\n", set.name());
              for (const auto& [rule, create] : set.rules()) {
                fmt::print("  {:<18} {:<10} {}{}\n", rule.name, nameOf(rule.level), rule.description,
                           rule.altersRounding ? " May alter rounding." : "");
              }
            }
          }};
}

}  // namespace gw
