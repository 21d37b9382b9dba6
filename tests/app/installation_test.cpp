#include <QProcess>
#include <QRegularExpression>
#include <QTest>

#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw::testing;

class InstallationTest : public QObject {
  Q_OBJECT

  QString shell(const QString& command) {
    QProcess process;
    process.setWorkingDirectory(QString::fromStdString(prefix_.path("").string()));
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.start("sh", {"-c", command, "sh", QCoreApplication::applicationDirPath() + "/.."});
    process.waitForFinished(120'000);
    return process.readAll();
  }

  Scratch prefix_;

 private slots:
  void initTestCase() {
    VERIFY_CONTAINS(shell(R"(cmake --install "$1" --component program --prefix "$PWD")"), "bin/graphwright");
  }

  void itReducesAModelWithItsOwnKernels() {
    VERIFY_CONTAINS(shell("ldd bin/graphwright"), "bin/../lib/graphwright/");
    VERIFY_CONTAINS(
        shell("bin/graphwright sample residual_cnn -o a.onnx && bin/graphwright reduce a.onnx -o b.onnx"),
        "verified, largest difference");
  }

  void theWalkthroughsCommandsDoWhatItSays() {
    const QString said = shell(
        R"(mkdir walk && cd walk && sed -n '/^```sh$/,/^```$/{/^```/!p}' ../share/doc/graphwright/docs/walkthrough.md >steps )"
        R"(&& PATH="$PWD/../bin:$PATH" sh -e steps && echo finished)");
    for (const char* part : {"layers converted", "code     verified", "finished"})
      VERIFY_CONTAINS(said, part);
    VERIFY_CONTAINS(prefix_.read("walk/net.h"), "void net_run(void* arena);");
    VERIFY_CONTAINS(prefix_.read("walk/answers.csv"), "\n2,leaves,");
    VERIFY_CONTAINS(prefix_.read("walk/answers.csv"), "\n3,stays,");
  }

  void theExampleOfEachPageGivesWhatItSays() {
    for (const auto& [page, answer] : {std::pair("edit", "a batch of 3 equals 3 runs"),
                                       {"graph", "44 -> 31 nodes"},
                                       {"memory", "196,608 bytes (192 KiB), at the lower bound"},
                                       {"schedules", "299,0,0.1\n"},
                                       {"train", "epoch 1 of 1"},
                                       {"engine", "verified"}}) {
      const QString said = shell(
          QString(
              R"(mkdir %1 && cd %1 && sed -n '/^## An example$/,/^```$/p' ../share/doc/graphwright/docs/%1.md | )"
              R"(sed '1,/^```sh$/d; $d' >steps && PATH="$PWD/../bin:$PATH" sh -e steps && echo finished)")
              .arg(page));
      VERIFY_CONTAINS(said, answer);
      VERIFY_CONTAINS(said, "finished");
    }
  }

  void neitherCopyLooksForLibrariesInTheCurrentFolder() {
    for (const QString program : {"bin/graphwright", R"("$1"/graphwright)"})
      VERIFY_CONTAINS(shell("readelf --dynamic " + program), "[$ORIGIN/../lib/graphwright]");
  }

  void theDesktopFindsItsIconAndItsFileTypes() {
    const QString entry = QString::fromStdString(prefix_.read("share/applications/graphwright.desktop"));
    VERIFY_CONTAINS(entry, "Icon=graphwright\n");
    QVERIFY(exists(prefix_.path("share/icons/hicolor/scalable/apps/graphwright.svg")));
    const QString types = QString::fromStdString(prefix_.read("share/mime/packages/graphwright.xml"));
    for (const QString& type : entry.section("MimeType=", 1).section(";\n", 0, 0).split(';'))
      VERIFY_CONTAINS(types, '"' + type + '"');
  }

  void theManualPageNamesEverySubcommand() {
    const QString page = shell("zcat share/man/man1/graphwright.1.gz");
    const QString list = shell("bin/graphwright --help").section("Subcommands:", 1);
    int count = 0;
    for (const QRegularExpressionMatch& match : QRegularExpression(R"(\n  (\w+) )").globalMatch(list)) {
      VERIFY_CONTAINS(page, ".TP\n.B " + match.captured(1) + '\n');
      ++count;
    }
    QVERIFY(count >= 10);
  }
};

TEST_SUITE(InstallationTest)
#include "installation_test.moc"
