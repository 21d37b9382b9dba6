#include <QtTest>

#include "core/base/zip_archive.h"
#include "core/data/dataset.h"
#include "core/onnx/model_file.h"
#include "core/run/executor.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class OrdinaryFilesTest : public QObject {
  Q_OBJECT

  static std::string modelWithData(const std::string& entries = "") {
    return withHeader(R"(g () => (float[2] w) <float[2] w = ["location": "w.bin")" + entries + "]> {}");
  }

  static QString firstOutput(const std::filesystem::path& path) {
    return describe(run(loadModel(path)).front());
  }

  /// Gives the model's link, in the snapshot of a Hugging Face cache.
  static std::filesystem::path linkInCache(const Scratch& scratch, const std::string& dataFile) {
    const std::filesystem::path snapshot =
        scratch.write("hub/models--a/snapshots/1/README", "").parent_path();
    create_symlink(scratch.write("hub/models--a/blobs/11", modelWithData()), snapshot / "m.onnx");
    create_symlink(scratch.write(dataFile, std::string(Tensor::list<float>({3, 4}).bytes())),
                   snapshot / "w.bin");
    return snapshot / "m.onnx";
  }

 private slots:
  void aLengthOfZeroIsLeftOpen() {
    const Scratch scratch;
    scratch.write("w.bin", std::string(Tensor::list<float>({3, 4}).bytes()));
    QCOMPARE(firstOutput(scratch.write("m.onnx", modelWithData(R"(, "length": "0")"))), "float32 2 [3, 4]");
    scratch.write("w.bin", "");
    QCOMPARE(
        firstOutput(scratch.write(
            "m.onnx", withHeader(R"(g () => (w) <float[0] w = ["location": "w.bin", "length": "0"]> {})"))),
        "float32 0 []");
  }

  void linksMayLeadAnywhereAmongTheBlobsOfOneCache() {
    for (const char* dataFile : {"hub/blobs/2f/22", "hub/models--b/blobs/22"}) {
      const Scratch scratch;
      QCOMPARE(firstOutput(linkInCache(scratch, dataFile)), "float32 2 [3, 4]");
    }
  }

  void aLinkThatLeavesItNeedsItsFolderAllowed() {
    for (const char* dataFile : {"hub/token", "other/blobs/22"}) {
      const Scratch scratch;
      const std::filesystem::path model = linkInCache(scratch, dataFile);
      VERIFY_CONTAINS(errorOf([&] { loadModel(model); }), "--allow-folder");
      allowDataFolder(scratch.path(dataFile).parent_path());
      QCOMPARE(firstOutput(model), "float32 2 [3, 4]");
    }
  }

  void arraysThatAreNoInputMayHoldAnything() {
    const Scratch scratch;
    std::string pickled = formatNpy(Tensor::scalar(1.0));
    pickled.replace(pickled.find("'<f8'"), 5, "'|O' ");
    ZipArchive archive;
    archive.put("x.npy", formatNpy(Tensor::list<float>({1, 2})), ZipArchive::Method::Store);
    archive.put("y.npy", formatNpy(Tensor::list<float>({0, 1})), ZipArchive::Method::Store);
    archive.put("version.npy", formatNpy(Tensor::scalar(3.0)), ZipArchive::Method::Store);
    archive.put("note.npy", pickled, ZipArchive::Method::Store);
    std::move(archive).saveAs(scratch.path("in.npz"));
    QVERIFY(loadInputs(modelOf("g (float[2] x) => (x) {}"), scratch.path("in.npz")).contains("x"));
    VERIFY_CONTAINS(
        errorOf([&] { loadInputs(modelOf("g (float note) => (note) {}"), scratch.path("in.npz")); }),
        "array 'note': holds pickled");
    QCOMPARE(loadDataset({scratch.path("in.npz")}).inputs.size(), 1);
  }

  void whatIsNoModelOrNoDataIsNamed() {
    const Scratch scratch;
    VERIFY_CONTAINS(errorOf([] { parseModel("\n\x10\n\x01x\x12\x0bPlaceholder"); }), "TensorFlow");
    VERIFY_CONTAINS(errorOf([] { parseModel("\x80\x02\x8a\x0al\xfc\x9c"); }), "PyTorch checkpoint");
    VERIFY_CONTAINS(
        errorOf([&] {
          loadDataset({scratch.write("d.csv", "version https://git-lfs.github.com/spec/v1\nsize 9\n")});
        }),
        "Git LFS pointer");
    VERIFY_CONTAINS(errorOf([&] { loadNpz(scratch.write("d.npz", "<!DOCTYPE html><title>404</title>")); }),
                    "web page");
  }
};

TEST_SUITE(OrdinaryFilesTest)
#include "ordinary_files_test.moc"
