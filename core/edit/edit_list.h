#pragma once

#include <filesystem>

#include "core/base/file_gate.h"
#include "core/edit/edit.h"

namespace gw {

class JsonFields;

inline constexpr std::size_t kMostEdits = 10'000;

/// As the field "edits" of a list of edits or of a project.
void describeEdits(JsonFields& fields, Edits& edits);

/// Paths are relative to `folder`.
std::string formatEdits(Edits edits, const std::filesystem::path& folder);
Edits parseEdits(std::string_view text, const std::filesystem::path& folder);
/// Errors name the file.
Edits loadEdits(const std::filesystem::path& path);
void saveEdits(const Edits& edits, const std::filesystem::path& path);

/// Tells the gate of the arrays and models that they read.
void declareReading(FileGate& gate, const Edits& edits);

}  // namespace gw
