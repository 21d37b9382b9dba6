#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/tensor/tensor.h"

namespace gw {

/// A file, a folder, or else the built-in data.
struct DataSource {
  std::filesystem::path path;
  /// A table's column; empty for the likeliest.
  std::string target;

  bool operator==(const DataSource&) const = default;
};

/// Samples along the first axis of every array.
struct Dataset {
  struct Input {
    std::string name;
    Tensor values;
    /// What each value is divided by on its way into a model. Pixels stay bytes until then.
    float divisor = 1;
  };

  std::string title;
  std::vector<Input> inputs;
  Tensor targets;
  /// If there are any, the targets are indices into them.
  std::vector<std::string> classNames;
  /// This many samples at the end were set aside for testing by whoever made the data.
  std::int64_t heldOut = 0;

  /// For a table: all of its columns, those that make up the input, and the target.
  std::vector<std::string> columnNames;
  std::vector<std::string> featureNames;
  std::string targetName;

  /// Sentences on what reading assumed or left out.
  std::vector<std::string> notes;
  /// With an absolute path.
  DataSource source;
  /// All that were read.
  std::vector<std::filesystem::path> files;

  std::int64_t size() const { return targets.shape().front(); }
  bool isTable() const { return !columnNames.empty(); }
  /// Differs between two data sets unless their arrays are the same.
  std::uint64_t fingerprint() const;
};

inline constexpr std::int64_t kMaxDatasetBytes = std::int64_t{8} << 30U;

/// An array's shape without the first axis.
Shape sampleShapeOf(const Tensor& array);

/// The samples of one array followed by those of another. Throws unless they are alike.
Tensor concatenated(const Tensor& first, const Tensor& second);

/// Replaces targets that are text with indices into their distinct values, in alphabetical order.
void numberLabels(Dataset& data, const std::vector<std::string>& labels);

struct ImageShape {
  std::int64_t channels = 3;
  /// Zero for the size of the first image.
  std::int64_t height = 0;
  std::int64_t width = 0;
  bool channelsLast = false;

  /// Nothing unless it can be read as channels×height×width, height×width×channels or height×width. Unknown
  /// sizes are zero.
  static std::optional<ImageShape> of(const Shape& sample);
  Shape sampleShape() const {
    return channelsLast ? Shape{height, width, channels} : Shape{channels, height, width};
  }
};

/// Gives height × width × channels bytes. Reading image files is left to the caller, who has Qt.
using ImageDecoder = std::function<Tensor(const std::filesystem::path&, const ImageShape&)>;

/// What the model expects of one sample, for data that can be made to fit. Unknown sizes are zero.
struct SampleShapes {
  Shape input;
  Shape output;

  bool operator==(const SampleShapes&) const = default;
};

/// A table, an .npz, IDX files or a folder with a folder of images per class. Errors name the file.
Dataset loadDataset(const DataSource& source, const SampleShapes& wanted = {},
                    const ImageDecoder& decodeImage = {}, const Progress& progress = {});

/// Whether loading it again for another model could give other arrays.
bool adaptsToModel(const DataSource& source);

/// The folder of Debian's dataset-fashion-mnist, if that is installed.
std::optional<std::filesystem::path> installedFashionMnist();

}  // namespace gw
