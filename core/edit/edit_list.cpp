#include "core/edit/edit_list.h"

#include "core/base/atomic_file.h"
#include "core/base/json_fields.h"
#include "core/base/mapped_file.h"

namespace gw {
namespace {

constexpr std::string_view kEditsFormat = "graphwright-edits";
constexpr int kEditsVersion = 1;

/// People write a number or a list without quotes.
std::string typedTextOf(const Json& json) {
  if (json.is_array()) return join(json, ", ", typedTextOf);
  if (json.is_object()) fail("it is {}, not text", excerptOf(json));
  return json.is_string() ? json.get<std::string>() : json.dump();
}

void describeEdit(JsonFields& fields, Edit& edit) {
  fields.value("edit", edit.kind);
  edit.kind = lowerCase(trimmed(edit.kind));
  for (const EditParameter& parameter : editKindNamed(edit.kind).parameters) {
    const Json* given = fields.isReading() ? fields.take(parameter.name) : nullptr;
    std::string text = given ? typedTextOf(*given) : edit[parameter.name];
    text = parameter.withPaths(text, [&](const std::string& path) {
      return fields.isReading() ? fields.pathFrom(path).string() : fields.textOfPath(path);
    });
    if (fields.isReading()) {
      edit.set(parameter.name, std::move(text));
    } else if (!text.empty()) {
      fields.value(parameter.name, text);
    }
  }
  if (fields.isReading() || !edit.isOn) fields.value("on", edit.isOn);
}

void describeList(JsonFields& root, Edits& edits) {
  std::string format(kEditsFormat);
  std::int64_t version = kEditsVersion;
  root.value("format", format);
  root.value("version", version);
  describeEdits(root, edits);
}

std::filesystem::path folderOf(const std::filesystem::path& path) {
  return absolute(path).parent_path();
}

}  // namespace

void describeEdits(JsonFields& fields, Edits& edits) {
  fields.objects("edits", edits, kMostEdits, describeEdit);
}

std::string formatEdits(Edits edits, const std::filesystem::path& folder) {
  return JsonFields::write([&](JsonFields& root) { describeList(root, edits); }, folder) + '\n';
}

Edits parseEdits(std::string_view text, const std::filesystem::path& folder) {
  const Json root = parseJson(text);
  requireFormat(root, kEditsFormat, kEditsVersion, "list of edits");
  Edits edits;
  std::vector<std::string> unknown;
  try {
    unknown = JsonFields::read(root, [&](JsonFields& fields) { describeList(fields, edits); }, folder);
  } catch (const Error& error) {
    fail("{}", error.what());  // What would be wrong usage elsewhere makes the file invalid here.
  }
  // A misspelt field would make another edit of it.
  if (!unknown.empty()) fail("it has unknown fields: {}", join(unknown, ", ").substr(0, 300));
  return edits;
}

Edits loadEdits(const std::filesystem::path& path) {
  return explainFailure([&] { return path.string(); },
                        [&] { return parseEdits(MappedFile(path).bytes(), folderOf(path)); });
}

void saveEdits(const Edits& edits, const std::filesystem::path& path) {
  writeFileAtomically(path, formatEdits(edits, folderOf(path)));
}

void declareReading(FileGate& gate, const Edits& edits) {
  for (const Edit& edit : edits) {
    for (const EditParameter& parameter : editKindNamed(edit.kind).parameters) {
      parameter.withPaths(edit[parameter.name], [&](const std::string& path) {
        gate.reads(path, parameter.type == EditParameter::Type::ModelFile ? FileRole::SecondModel
                                                                          : FileRole::Inputs);
        return path;
      });
    }
  }
}

}  // namespace gw
