#include "ui/common/theme.h"

#include <algorithm>
#include <array>
#include <map>

#include <QApplication>
#include <QPainter>
#include <QPalette>
#include <QProxyStyle>
#include <QStyle>
#include <QStyleOption>
#include <QToolTip>

#include "core/ops/operator_class.h"

namespace gw {
namespace {

constexpr Theme kLight{.isDark = false,
                       .window = QColor(0xF2, 0xF3, 0xF5),
                       .panel = QColor(0xFF, 0xFF, 0xFF),
                       .canvas = QColor(0xF9, 0xFA, 0xFB),
                       .border = QColor(0xD6, 0xD9, 0xDF),
                       .text = QColor(0x1E, 0x23, 0x2B),
                       .mutedText = QColor(0x63, 0x6B, 0x78),
                       .accent = QColor(0x25, 0x63, 0xD9),
                       .onAccent = QColor(0xFF, 0xFF, 0xFF),
                       .edge = QColor(0x8F, 0x97, 0xA5),
                       .removed = QColor(0xCF, 0x30, 0x3B),
                       .added = QColor(0x17, 0x86, 0x45),
                       .changed = QColor(0xA8, 0x6A, 0x00)};

constexpr Theme kDark{.isDark = true,
                      .window = QColor(0x22, 0x25, 0x2B),
                      .panel = QColor(0x2A, 0x2E, 0x35),
                      .canvas = QColor(0x1A, 0x1C, 0x21),
                      .border = QColor(0x3D, 0x42, 0x4C),
                      .text = QColor(0xE3, 0xE6, 0xEB),
                      .mutedText = QColor(0x9B, 0xA3, 0xB0),
                      .accent = QColor(0x6B, 0xA2, 0xFF),
                      .onAccent = QColor(0x10, 0x16, 0x22),
                      .edge = QColor(0x6E, 0x77, 0x86),
                      .removed = QColor(0xFF, 0x70, 0x78),
                      .added = QColor(0x4F, 0xCB, 0x80),
                      .changed = QColor(0xE8, 0xB0, 0x45)};

struct ClassColor {
  const char* name;
  QRgb color;
  std::array<const OperatorClass*, 3> classes;
};

// The first that an operator belongs to decides.
constexpr std::array<ClassColor, 8> kClassColors{{
    {QT_TRANSLATE_NOOP("Theme", "Layer"), 0x3B7BE8, {&classes::kLayer, &classes::kClassicalMl}},
    {QT_TRANSLATE_NOOP("Theme", "Activation"), 0xF0902B, {&classes::kActivation}},
    {QT_TRANSLATE_NOOP("Theme", "Elementwise"), 0xC9B037, {&classes::kElementwise}},
    {QT_TRANSLATE_NOOP("Theme", "Norm"), 0x1FB0C9, {&classes::kNormalization}},
    {QT_TRANSLATE_NOOP("Theme", "Pool, reduce"),
     0x8B62E0,
     {&classes::kPooling, &classes::kReduction, &classes::kResampling}},
    {QT_TRANSLATE_NOOP("Theme", "Movement"), 0xA58A72, {&classes::kDataMovement}},
    {QT_TRANSLATE_NOOP("Theme", "Quantize"), 0xD060C0, {&classes::kQuantization}},
    {QT_TRANSLATE_NOOP("Theme", "Control"), 0x5557D9, {&classes::kControlFlow, &classes::kFunctionCall}},
}};

/// The table's size for a class that has no colour of its own.
std::size_t colorIndexOf(const OperatorClass& operatorClass) {
  const auto includes = [&](const OperatorClass* listed) { return listed && operatorClass.isA(*listed); };
  return std::ranges::find_if(
             kClassColors,
             [&](const ClassColor& entry) { return std::ranges::any_of(entry.classes, includes); }) -
         kClassColors.begin();
}

constexpr const char* kStyleSheet = R"(
  QMenuBar, QStatusBar { background: @window; }
  QMenuBar { border-bottom: 1px solid @border; }
  QStatusBar { border-top: 1px solid @border; }
  QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
  QStatusBar::item { border: none; }
  QStatusBar QLabel { padding: 0 8px; }
  QSplitter::handle { background: @border; }
  QToolBar#rail { background: @window; border: none; border-right: 1px solid @border; padding: 4px; spacing: 4px; }
  QToolBar#rail QToolButton { border: none; border-radius: 6px; padding: 7px 0; min-width: 66px; font-size: 11px; }
  QToolBar#rail QToolButton:hover { background: @hover; }
  QToolBar#rail QToolButton:checked { background: @selection; }
  *[role="header"] { background: @window; border-bottom: 1px solid @border; }
  *[role="footer"] { background: @window; border-top: 1px solid @border; }
  *[role="page"] { background: @canvas; }
  QLabel[role="heading"] { font-weight: bold; }
  QLabel[role="title"] { font-size: 26px; font-weight: bold; }
  QLabel[role="muted"] { color: @muted; }
  QLabel[role="hint"] { color: @muted; background: @canvas; padding: 12px; }
  QTabBar::tab { background: @window; color: @muted; border: none; border-top: 1px solid @border; border-bottom: 2px solid @border; padding: 7px 8px; }
  QTabBar::tab:selected { color: @text; border-bottom-color: @accent; }
  QTabBar::tab:hover, QTabBar::tab:focus { background: @hover; }
  QLabel[role="linked"] { color: @accent; }
  *[role="header"] > QToolButton { border: none; border-radius: 4px; padding: 4px 3px; }
  *[role="header"] > QToolButton:hover, *[role="header"] > QToolButton:focus { background: @hover; }
  *[role="header"] > QToolButton:checked { background: @selection; }
  QToolButton::menu-indicator { image: none; }
  QLabel[role="removed"] { color: @removed; }
  QLabel[role="added"] { color: @added; }
  QLabel[role="changed"] { color: @changed; }
  QFrame[role="error"] { background: @errorTint; border: 1px solid @removed; border-radius: 6px; }
  QFrame[role="warning"] { background: @warningTint; border: 1px solid @changed; border-radius: 6px; }
  QFrame[role="notice"] { background: @warningTint; }
  QFrame#commandPalette { background: @panel; border: 1px solid @edge; }
  QPushButton[role="primary"] { background: @accent; color: @onAccent; border: 1px solid @accent; border-radius: 4px; padding: 4px 12px; }
  QPushButton[role="primary"]:focus, QPushButton[role="primary"]:hover { border-color: @text; }
  QPushButton[role="primary"]:disabled { background: @window; color: @muted; border-color: @border; }
  QPushButton[role="card"] { background: @panel; border: 1px solid @border; border-radius: 8px; }
  QPushButton[role="card"]:hover, QPushButton[role="card"]:focus { border-color: @accent; }
  QPushButton[role="link"] { border: none; border-radius: 4px; color: @accent; padding: 4px 6px; text-align: left; }
  QPushButton[role="link"]:hover, QPushButton[role="link"]:focus { background: @hover; }
  QPushButton[role="stage"] { border: none; border-radius: 4px; padding: 4px 6px; text-align: left; }
  QPushButton[role="stage"]:hover, QPushButton[role="stage"]:focus { background: @hover; }
  QPushButton[role="stage"]:checked { background: @selection; }
  QHeaderView::section { background: @panel; color: @muted; border: none; border-bottom: 1px solid @border; padding: 4px 6px; }
  QScrollBar { background: transparent; border: none; }
  QScrollBar:vertical { width: 11px; }
  QScrollBar:horizontal { height: 11px; }
  QScrollBar::handle { background: @thumb; border-radius: 3px; margin: 2px; }
  QScrollBar::handle:vertical { min-height: 28px; }
  QScrollBar::handle:horizontal { min-width: 28px; }
  QScrollBar::handle:hover { background: @edge; }
  QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
  QScrollBar::add-page, QScrollBar::sub-page { background: none; }
)";

/// Fusion with roomier rows, and with an empty checkbox that can be seen on a dark panel.
class Style : public QProxyStyle {
 public:
  Style() : QProxyStyle("Fusion") {}

  int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override {
    return metric == PM_FocusFrameHMargin ? 5 : QProxyStyle::pixelMetric(metric, option, widget);
  }

  QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                         const QWidget* widget) const override {
    return QProxyStyle::sizeFromContents(type, option, size, widget) +
           QSize(0, type == CT_ItemViewItem ? 4 : 0);
  }

  void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
    QProxyStyle::drawPrimitive(element, option, painter, widget);
    if ((element != PE_IndicatorItemViewItemCheck && element != PE_IndicatorCheckBox) || !theme().isDark)
      return;
    painter->save();
    painter->setPen(theme().edge);
    painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
    painter->restore();
  }
};

const Theme* currentTheme = &kLight;

QColor selectionOf(const Theme& colors) {
  return colors.tinted(colors.accent, colors.isDark ? 0.3 : 0.2);
}

QPalette paletteOf(const Theme& colors) {
  QPalette palette(colors.panel, colors.window);
  palette.setColor(QPalette::Base, colors.panel);
  palette.setColor(QPalette::AlternateBase, colors.canvas);
  palette.setColor(QPalette::ToolTipBase, colors.panel);
  palette.setColor(QPalette::Highlight, selectionOf(colors));
  palette.setColor(QPalette::Link, colors.accent);
  palette.setColor(QPalette::PlaceholderText, colors.mutedText);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                          QPalette::HighlightedText, QPalette::ToolTipText}) {
    palette.setColor(role, colors.text);
    palette.setColor(QPalette::Disabled, role, colors.edge);
  }
  return palette;
}

QString styleSheetOf(const Theme& colors) {
  const std::initializer_list<std::pair<const char*, QColor>> names{
      {"@window", colors.window},
      {"@panel", colors.panel},
      {"@canvas", colors.canvas},
      {"@border", colors.border},
      {"@text", colors.text},
      {"@muted", colors.mutedText},
      {"@accent", colors.accent},
      {"@onAccent", colors.onAccent},
      {"@edge", colors.edge},
      {"@removed", colors.removed},
      {"@added", colors.added},
      {"@changed", colors.changed},
      {"@selection", selectionOf(colors)},
      {"@hover", colors.tinted(colors.edge, 0.22)},
      {"@thumb", colors.tinted(colors.edge, 0.55)},
      {"@errorTint", colors.tinted(colors.removed, 0.14)},
      {"@warningTint", colors.tinted(colors.changed, 0.14)}};
  QString sheet = kStyleSheet;
  for (const auto& [name, color] : names) sheet.replace(name, color.name());
  return sheet;
}

}  // namespace

QColor Theme::fillOf(const OperatorClass& operatorClass) const {
  const std::size_t index = colorIndexOf(operatorClass);
  return tinted(index < kClassColors.size() ? QColor(kClassColors[index].color) : edge, isDark ? 0.45 : 0.3);
}

QColor Theme::groupFill() const {
  return tinted(QColor(0x5E, 0x86, 0xB8), isDark ? 0.3 : 0.18);
}

QColor Theme::heat(double share) const {
  const QColor glow = QColor::fromHsvF(static_cast<float>(0.14 - 0.1 * share), 0.95F, isDark ? 0.8F : 1.0F);
  return tinted(glow, 0.06 + 0.74 * share);
}

std::vector<std::pair<QString, QColor>> Theme::legendOf(const std::set<const OperatorClass*>& shown) const {
  std::map<std::size_t, const OperatorClass*> examples;
  for (const OperatorClass* operatorClass : shown) examples[colorIndexOf(*operatorClass)] = operatorClass;
  std::vector<std::pair<QString, QColor>> legend;
  legend.reserve(examples.size());
  for (const auto& [index, example] : examples) {
    const char* name =
        index < kClassColors.size() ? kClassColors[index].name : QT_TRANSLATE_NOOP("Theme", "Other");
    legend.emplace_back(QCoreApplication::translate("Theme", name), fillOf(*example));
  }
  return legend;
}

QColor Theme::tinted(const QColor& color, double share) const {
  const auto mix = [share](int base, int other) { return qRound(base + (other - base) * share); };
  return {mix(panel.red(), color.red()), mix(panel.green(), color.green()), mix(panel.blue(), color.blue())};
}

const Theme& theme() {
  return *currentTheme;
}

ThemeSwitch& ThemeSwitch::instance() {
  static ThemeSwitch themeSwitch;
  return themeSwitch;
}

ThemeSwitch::ThemeSwitch()
    : systemIsDark_(QApplication::palette().color(QPalette::Window).lightness() < 128) {
  QApplication::setStyle(new Style);
}

void ThemeSwitch::setMode(ThemeMode mode) {
  mode_ = mode;
  currentTheme = mode == ThemeMode::Dark || (mode == ThemeMode::System && systemIsDark_) ? &kDark : &kLight;
  QApplication::setPalette(paletteOf(theme()));
  QToolTip::setPalette(paletteOf(theme()));
  // Setting it polishes every widget again, which takes most of a second.
  if (const QString sheet = styleSheetOf(theme()); sheet != qApp->styleSheet()) qApp->setStyleSheet(sheet);
  emit changed();
}

void ThemeSwitch::setSystemIsDark(bool isDark) {
  systemIsDark_ = isDark;
  setMode(mode_);
}

}  // namespace gw
