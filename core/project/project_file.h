#pragma once

#include "core/project/project.h"

namespace gw {

struct ProjectFile {
  Project project;
  /// What could not be taken.
  Notes notes;
};

/// Judged by its ending.
bool isProjectFile(const std::filesystem::path& path);

/// Where the weights that belong to a project lie: a model that was made here, and the results of runs.
std::filesystem::path weightsFolderOf(const std::filesystem::path& projectPath);

/// Whatever interrupts it, the project at `path` is whole, with its weights: the old one or the new one.
void saveProject(Project project, const std::filesystem::path& path, const Progress& progress = {});

/// Neither the model's file nor the results of runs are read. Errors name the file.
ProjectFile loadProject(const std::filesystem::path& path);

/// A result that cannot be read costs a note, not the project.
void loadResults(ProjectFile& file, const Progress& progress = {});

}  // namespace gw
