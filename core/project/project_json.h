#pragma once

#include "core/project/project.h"

namespace gw {

/// Paths are relative to `folder`. Weights are named by their files, which are neither written nor read here:
/// a model that was made here has both a name and a path.
std::string formatProject(Project project, const std::filesystem::path& folder);
Project parseProject(std::string_view text, const std::filesystem::path& folder, Notes& notes);

}  // namespace gw
