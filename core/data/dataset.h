#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/data/columns.h"
#include "core/tensor/tensor.h"

namespace gw {

/// A file, a folder, or else the built-in data.
struct DataSource {
  std::filesystem::path path;
  /// A table's column; empty for the likeliest.
  std::string target;
  ColumnChoices columns;
  /// For data that can be made to fit, where the model leaves sizes open.
  Shape sampleShape;
  /// For a checkpoint of version 1, whose arrays must be the same again: NA is text, and all images are read
  /// at once.
  bool followsVersion1 = false;

  bool operator==(const DataSource&) const = default;
};

/// Samples along the first axis of every array.
struct Dataset {
  struct Input {
    std::string name;
    /// With `read`, only the first sample. A table's blanks are NaN.
    Tensor values;
    /// What each value is divided by on its way into a model. Pixels stay bytes until then.
    float divisor = 1;
    /// Gives one sample of data that stays in its files. Any thread may call it.
    std::function<Tensor(std::int64_t)> read;

    Tensor rows(std::span<const std::int64_t> samples) const;
  };

  std::string title;
  std::vector<Input> inputs;
  /// For a prediction it may have no elements, or NaN or a negative class where a sample has none.
  Tensor targets;
  /// If there are any, the targets are indices into them.
  std::vector<std::string> classNames;
  /// This many samples at the end were set aside for testing by whoever made the data.
  std::int64_t heldOut = 0;

  /// For a table: all of its columns, those that make up the input, the target, and each sample's row.
  std::vector<Column> columns;
  std::vector<FeatureColumn> features;
  std::string targetName;
  Ints rowNumbers;
  /// Set if the user said that whole numbers in the target are no classes.
  bool hasQuantityAsTarget = false;
  /// For a prediction, the cells of a table's first column of identifiers.
  std::string identifierName;
  std::vector<std::string> identifiers;

  /// Sentences on what reading assumed or left out.
  std::vector<std::string> notes;
  /// With an absolute path.
  DataSource source;
  /// All that are read. Images come first, in the order of the samples.
  std::vector<std::filesystem::path> files;

  std::int64_t size() const { return targets.shape().front(); }
  bool isTable() const { return !rowNumbers.empty(); }
  bool holdsImages() const;
  /// "Age", "Plan=Basic"
  std::vector<std::string> featureNames() const;
  /// "row 17", "cat/1.jpg" or "sample 5"
  std::string nameOf(std::int64_t sample) const;
  /// As a new network would take the targets; zero for a regression.
  std::int64_t classCount() const;
  /// Differs between two data sets unless their arrays are the same. Images count by their names and sizes.
  std::uint64_t fingerprint() const;
};

inline constexpr std::int64_t kMaxDatasetBytes = std::int64_t{8} << 30U;

/// The rows of an array with those indices.
Tensor rowsOf(const Tensor& array, std::span<const std::int64_t> rows);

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

/// What the model expects, for data that can be made to fit.
struct DataNeeds {
  /// Of one sample. Unknown sizes are zero.
  Shape input;
  Shape output;
  /// These are from an earlier training.
  Shape usualInput;
  std::vector<FeatureColumn> columns;
  std::string target;
  bool hasFills = false;
  /// Targets may then be missing, and every row is a sample.
  bool isForPrediction = false;

  bool operator==(const DataNeeds&) const = default;
};

/// A table, an .npz, IDX files or a folder with a folder of images per class. Errors name the file. A table's
/// columns are given as soon as they are known, so that a failure can be mended by other choices.
Dataset loadDataset(const DataSource& source, const DataNeeds& needs = {},
                    const ImageDecoder& decodeImage = {}, const Progress& progress = {},
                    std::vector<Column>* columns = nullptr);

/// Whether data that was loaded for one model is what loading it for another would give.
bool servesBoth(const Dataset& data, const DataNeeds& earlier, const DataNeeds& needs);

/// The folder of Debian's dataset-fashion-mnist, if that is installed.
std::optional<std::filesystem::path> installedFashionMnist();

}  // namespace gw
