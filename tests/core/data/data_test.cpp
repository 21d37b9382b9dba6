#include <numeric>
#include <zlib.h>

#include <QTest>

#include "core/tensor/convert.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

namespace {

QString outlineOf(const Dataset& data) {
  Ints all(data.size());
  std::iota(all.begin(), all.end(), 0);
  return QString::fromStdString(fmt::format(
      "{} {} → {} {} {}", join(data.featureNames(), ","), formatElements(data.inputs.front().rows(all), 12),
      data.targetName, formatElements(data.targets, 12), join(data.classNames, ",")));
}

std::string idxOf(const Ints& shape, const std::string& elements) {
  std::string bytes{0, 0, 8, static_cast<char>(shape.size())};
  for (const std::int64_t size : shape) {
    for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(size >> shift);
  }
  return bytes + elements;
}

void writeGzipped(const std::filesystem::path& path, const std::string& bytes) {
  gzFile file = gzopen(path.c_str(), "wb");
  gzfwrite(bytes.data(), 1, bytes.size(), file);
  gzclose(file);
}

}  // namespace

class DataTest : public QObject {
  Q_OBJECT

 private slots:
  void tablesReadAlikeHoweverTheyWereSaved_data() {
    QTest::addColumn<QString>("text");
    QTest::newRow("plain") << "a,b,kind\n1.5,2,cat\n3,4,dog\n5,6,cat\n";
    QTest::newRow("tabs") << "a\tb\tkind\r\n1.5\t2\tcat\r\n3\t4\tdog\r\n5\t6\tcat";
    QTest::newRow("decimal commas") << "a;b;kind\n1,5;2;cat\n3;4;dog\n5;6;cat\n";
    QTest::newRow("title and gaps") << "Pets of 2024\n\na,b,kind\n1.5,2,cat\n,,\n3,4,dog\n5,6,cat\n\n";
    QTest::newRow("title of two cells") << "Exported,Monday\na,b,kind\n1.5,2,cat\n3,4,dog\n5,6,cat\n";
    QTest::newRow("letter case") << "a,b,kind\n1.5,2,cat\n3,4,dog\n5,6, CAT \n";
    QTest::newRow("pandas index") << ",a,b,kind\n0,1.5,2,cat\n1,3,4,dog\n2,5,6,cat\n";
    QTest::newRow("id and name") << "Id,name,a,b,kind\n7,Tom,1.5,2,cat\n8,Rex,3,4,dog\n9,Kit,5,6,cat\n";
    QTest::newRow("empty column") << "a,,b,kind\n1.5,,2,cat\n3,,4,dog\n5,,6,cat\n";
    QTest::newRow("fenced") << "```csv\na,b,kind\n1.5,2,cat\n3,4,dog\n5,6,cat\n```\n";
    QTest::newRow("total") << "a,b,kind\n1.5,2,cat\n3,4,dog\n5,6,cat\n9.5,12,Total\n";
  }

  void tablesReadAlikeHoweverTheyWereSaved() {
    QFETCH(QString, text);
    QCOMPARE(outlineOf(parseTableDataset(text.toStdString())),
             "a,b [1.5, 2, 3, 4, 5, 6] → kind [0, 1, 0] cat,dog");
  }

  void theTargetIsChosenByNameOrNumber() {
    const std::string text = "Label,a,b\n1,2,3\n4,5,6";
    QCOMPARE(outlineOf(parseTableDataset(text)), "a,b [2, 3, 5, 6] → Label [1, 4] ");
    QCOMPARE(parseTableDataset(text, {.target = "A"}).targetName, "a");
    QCOMPARE(parseTableDataset(text, {.target = "3"}).targetName, "b");
    QCOMPARE(errorOf([&] { parseTableDataset(text, {.target = "c"}); }),
             "there is no column 'c'; it has: Label, a, b");
    QCOMPARE(outlineOf(parseTableDataset("1,2,cat\n3,4,dog")),
             "column 1,column 2 [1, 2, 3, 4] → column 3 [0, 1] cat,dog");
  }

  void saysWhichTargetItTookAndPointsOutALoneLabel() {
    QCOMPARE(join(parseTableDataset(flowerTable(30) + "1,1,rose.").notes, " "),
             "The target is 'kind'. The label 'rose.' is only in row 32, and is a class of its own.");
  }

  void aBadCellIsNamedByRowAndColumnWithItsLike() {
    const auto errorFor = [](const std::string& rows) {
      return errorOf([&] { parseTableDataset("a,b,y\n1,2,0\n\n" + rows + "\n3,4,1\n5,6,1\n"); });
    };
    QCOMPARE(errorFor("1,2O,0\n1,l2,0"),
             "row 4, column 'b': '2O' is not a number that float32 can hold (and 1 more such row)");
    VERIFY_CONTAINS(errorFor("1e99,2,0"), "row 4, column 'a': '1e99'");
    VERIFY_CONTAINS(errorFor("1,2,x"), "row 4, column 'y': 'x'");
    QCOMPARE(errorFor("1,2,0,9\n1,2,0,9"),
             "row 4 has 4 cells, but there are 3 columns (and 1 more such row)");
  }

  void mangledTablesGiveDataOrAnError() {
    Random random(6);
    int read = 0;
    for (int trial = 0; trial < 3000; ++trial) {
      std::string text = "a,b,kind\n1.5,2,cat\n3,4,dog\n";
      for (int edit = 0; edit < 4; ++edit)
        text[random.bits() % text.size()] = random.pick(std::string_view(",,\n\n;\" 1x"));
      try {
        const Dataset data = parseTableDataset(text);
        QCOMPARE(data.inputs.front().values.shape(), (Shape{data.size(), std::ssize(data.featureNames())}));
        ++read;
      } catch (const Error& error) {
        QVERIFY(*error.what() != '\0');
      }
    }
    QVERIFY(read > 100);
  }

  void readsArraysByTheirNames() {
    const Scratch scratch;
    const auto load = [&](const NamedTensors& arrays) {
      saveNpz(arrays, scratch.path("d.npz"));
      return loadDataset({scratch.path("d.npz")});
    };
    const Tensor two = Tensor::list<float>({1, 2});
    QCOMPARE(outlineOf(load({{"X", two}, {"Y", Tensor::list<std::string>({"no", "ja"})}})),
             " [1, 2] →  [1, 0] ja,no");
    QCOMPARE(load({{"x_train", two}, {"y_train", two}, {"x_test", two}, {"y_test", two}}).heldOut, 2);
    VERIFY_CONTAINS(errorOf([&] { load({{"x", two}, {"labels", two}}); }),
                    "no array 'y' with the targets; it has: labels, x");
    VERIFY_CONTAINS(errorOf([&] { load({{"x", two}, {"y", Tensor::list<float>({1})}}); }),
                    "'x' has 2 samples, but the targets have 1");
  }

  void readsIdxFilesWithTheirTestSet() {
    const Scratch scratch;
    writeGzipped(scratch.path("train-images-idx3-ubyte.gz"), idxOf({2, 1, 2}, "\1\2\3\4"));
    writeGzipped(scratch.path("train-labels-idx1-ubyte.gz"), idxOf({2}, "\5\6"));
    scratch.write("t10k-images.idx3-ubyte", idxOf({1, 1, 2}, "\7\7"));
    scratch.write("t10k-labels.idx1-ubyte", idxOf({1}, "\1"));
    for (const char* name : {"", "train-labels-idx1-ubyte.gz"}) {
      const Dataset data = loadDataset({scratch.path(name)});
      QCOMPARE(outlineOf(data), " [1, 2, 3, 4, 7, 7] →  [5, 6, 1] ");
      QCOMPARE(data.heldOut, 1);
      QCOMPARE(data.inputs.front().divisor, 255);
    }
    const std::string whole = scratch.read("train-images-idx3-ubyte.gz");
    VERIFY_CONTAINS(errorOf([&] { loadIdx(scratch.write("cut.gz", whole.substr(0, whole.size() - 3))); }),
                    "damaged");
    VERIFY_CONTAINS(errorOf([&] { loadIdx(scratch.write("short", idxOf({1000, 1000}, "x"))); }), "truncated");
    VERIFY_CONTAINS(errorOf([&] { loadIdx(scratch.write("huge", idxOf({1 << 20, 1 << 20}, "x"))); }),
                    "the limit");
  }

  void readsAFolderOfImagesForEachClass() {
    const Scratch scratch;
    for (const char* name : {"train/dog/1.PNG", "train/cat/1.jpg", "train/cat/notes.txt",
                             "train/cat/.hidden.png", "val/dog/2.png"}) {
      create_directories(scratch.path(name).parent_path());
      scratch.write(name, "");
    }
    const ImageDecoder twoPixels = [](const std::filesystem::path&, const ImageShape&) {
      return Tensor::of<std::uint8_t>({1, 2, 3}, {1, 2, 3, 4, 5, 6});
    };
    const Dataset planes = loadDataset({scratch.path("")}, {{3, 0, 0}}, twoPixels);
    QCOMPARE(outlineOf(planes), " [1, 4, 2, 5, 3, 6, 1, 4, 2, 5, 3, 6, …] →  [0, 1, 1] cat,dog");
    QCOMPARE(planes.heldOut, 1);
    QCOMPARE(
        loadDataset({scratch.path("train")}, {{0, 2, 3}}, twoPixels).inputs.front().rows(Ints{0, 1}).shape(),
        (Shape{2, 1, 2, 3}));
    VERIFY_CONTAINS(errorOf([&] { loadDataset({scratch.path("train/dog")}); }),
                    "a folder of images for each class");
  }
};

TEST_SUITE(DataTest)
#include "data_test.moc"
