#include <QTest>

#include "core/onnx/model_file.h"
#include "core/train/words/embedding_loop.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

class WordsTest : public QObject {
  Q_OBJECT

  static std::shared_ptr<const EmbeddingTask> plantedTask(EmbeddingSettings settings) {
    settings.width = 21;
    settings.subsampling = 0;
    return std::make_shared<const EmbeddingTask>(
        std::make_shared<const Corpus>(parseCorpus(plantedText(600))), settings);
  }

  static WordVectors trained(const EmbeddingSettings& settings) {
    EmbeddingLoop loop(plantedTask(settings), {});
    finish(loop);
    return loop.vectors();
  }

 private slots:
  void readsWordsAsPeopleWriteThem() {
    const Corpus corpus =
        parseCorpus("\xEF\xBB\xBFThe cat,\u00A0the (dog).\r\n\r\nCat!\tthe -- naïve\n", {.leastCount = 2});
    QCOMPARE(join(corpus.words, " "), "the cat");
    QCOMPARE(corpus.tokens, (std::vector<std::int32_t>{0, 1, 0, -1, 1, 0}));
    QCOMPARE(join(parseCorpus("The cat,", {1, true}).words, " "), "The cat,");
    VERIFY_CONTAINS(errorOf([] { parseCorpus("na\xEFve cat", {1}); }), "not UTF-8");
    VERIFY_CONTAINS(errorOf([] { parseCorpus("one two"); }), "at least 5 times");
    VERIFY_CONTAINS(errorOf([] { parseCorpus("one\ntwo", {1}); }), "no word has a context");
  }

  void drawsNegativesByTheirCountsAndGivesFrequentWordsShortPaths() {
    const auto corpus = std::make_shared<const Corpus>(Corpus{{"a", "b", "c"}, {81, 16, 1}, {0, 1}});
    const EmbeddingTask task(corpus, {.usesTree = true});
    Random random(1);
    std::array<double, 3> drawn{};
    for (int draw = 0; draw < 36'000; ++draw) drawn.at(task.drawNegative(random)) += 1e-3;
    QCOMPARE((std::array{std::round(drawn[0]), std::round(drawn[1]), std::round(drawn[2])}),
             (std::array{27.0, 8.0, 1.0}));
    QCOMPARE(task.pathTo(0).size(), 1);
    QCOMPARE(task.pathTo(2).size(), 2);
  }

  void vectorsRecoverPlantedGroups() {
    for (const EmbeddingMethod method : {EmbeddingMethod::SkipGram, EmbeddingMethod::Cbow}) {
      for (const auto& [negatives, usesTree] : {std::pair(5, false), {0, true}, {2, true}}) {
        const WordVectors vectors = trained({.method = method, .negatives = negatives, .usesTree = usesTree});
        QCOMPARE(vectors.words.size(), 32);
        for (const std::string& word : vectors.words) {
          const auto nearest = vectors.nearestTo(word, 7).value();
          for (const WordVectors::Neighbour& neighbour : nearest)
            QCOMPARE(neighbour.word.front(), word.front());
        }
      }
    }
  }

  void shardsGiveTheSameVectorsWithinRounding() {
    for (const EmbeddingMethod method : {EmbeddingMethod::SkipGram, EmbeddingMethod::Cbow})
      QVERIFY(largestGap(trained({.method = method, .epochs = 1, .shards = 2}).vectors,
                         trained({.method = method, .epochs = 1}).vectors) < 1e-4);
  }

  void aResumedRunEndsBitForBitLikeAnUnbrokenOne() {
    const Scratch scratch;
    EmbeddingLoop unbroken(plantedTask({.epochs = 1, .shards = 2}), {},
                           {.checkpointFile = scratch.path("run"), .checkpointEvery = 10});
    for (int step = 0; step < 15; ++step) unbroken.advance();
    EmbeddingLoop resumed(plantedTask({.epochs = 1, .shards = 2}), {});
    resumed.resumeFrom(scratch.path("run"));
    QCOMPARE(resumed.stepsDone(), 10);
    finish(unbroken);
    finish(resumed);
    QVERIFY(resumed.vectors().vectors == unbroken.vectors().vectors);
    VERIFY_CONTAINS(
        errorOf([&] { EmbeddingLoop(plantedTask({.window = 2}), {}).resumeFrom(scratch.path("run")); }),
        "window 2");
  }

  void aRateThatIsTooHighIsReported() {
    EmbeddingLoop loop(plantedTask({}), atRate(1e6));
    VERIFY_CONTAINS(errorOf([&] { finish(loop); }), "training diverged");
  }

  void savesWord2vecTextOrALookupModel() {
    const Scratch scratch;
    const WordVectors vectors{{"cat", "naïve"}, Tensor::of<float>({2, 2}, {0.5, -1, 0.1F, 2})};
    vectors.save(scratch.path("v.txt"));
    QCOMPARE(scratch.read("v.txt"), "2 2\ncat 0.5 -1\nnaïve 0.1 2\n");
    vectors.save(scratch.path("v.ONNX"));
    const Model lookup = loadModel(scratch.path("v.ONNX"));
    QCOMPARE(namesIn(lookup, "words"), vectors.words);
    QCOMPARE(describe(run(lookup, {Tensor::list(Ints{0})}).front()), "float32 1×2 [0.5, -1]");
  }
};

TEST_SUITE(WordsTest)
#include "words_test.moc"
