#pragma once

#include <string_view>

#include "core/data/dataset.h"

/// One reader for each kind of data. `loadDataset` chooses among them.
namespace gw {

Dataset parseTableDataset(std::string_view text, const DataSource& source = {}, const DataNeeds& needs = {},
                          const Progress& progress = {}, std::vector<Column>* columns = nullptr);

/// The images file of the training set in a folder; empty if there is none.
std::filesystem::path idxImagesIn(const std::filesystem::path& folder);
bool isIdxFile(const std::filesystem::path& path);
/// By its ending.
bool isImageFile(const std::filesystem::path& path);
/// One array, gzipped or not.
Tensor loadIdx(const std::filesystem::path& path);
/// Given the images or the labels. It finds the other file, and a test set, by their names.
Dataset loadIdxDataset(const std::filesystem::path& path);

/// Only the first image is read now. For a prediction the images may also lie in the folder itself.
Dataset loadImageFolder(const DataSource& source, ImageShape shape, bool isForPrediction,
                        const ImageDecoder& decode);

/// Made up from a fixed seed: drawings for a model of images, waves for one of sequences, and otherwise
/// spirals.
Dataset builtInDataset(const DataNeeds& wanted);

}  // namespace gw
