#pragma once

#include <string_view>

#include "core/data/dataset.h"

/// One reader for each kind of data. `loadDataset` chooses among them.
namespace gw {

Dataset parseTableDataset(std::string_view text, const std::string& target, const Progress& progress = {});

/// The images file of the training set in a folder; empty if there is none.
std::filesystem::path idxImagesIn(const std::filesystem::path& folder);
bool isIdxFile(const std::filesystem::path& path);
/// One array, gzipped or not.
Tensor loadIdx(const std::filesystem::path& path);
/// Given the images or the labels. It finds the other file, and a test set, by their names.
Dataset loadIdxDataset(const std::filesystem::path& path);

Dataset loadImageFolder(const std::filesystem::path& folder, ImageShape shape, const ImageDecoder& decode,
                        const Progress& progress);

/// Made up from a fixed seed: drawings for a model of images, waves for one of sequences, and otherwise
/// spirals.
Dataset builtInDataset(const SampleShapes& wanted);

}  // namespace gw
