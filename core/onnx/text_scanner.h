#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gw {

/// The tokens of ONNX text. It is cheap to copy, which is how the parser looks ahead.
class TextScanner {
 public:
  explicit TextScanner(std::string_view text) : text_(text) {}

  /// The next character after spaces and comments, or zero at the end.
  char peek();
  bool accept(char symbol);
  void expect(char symbol);

  /// Empty if no identifier follows.
  std::string_view word();

  /// An identifier or a quoted string; empty if neither follows.
  std::string optionalName();
  std::string name();
  std::string quoted();

  /// Everything up to one of the symbols on the same line. Printers leave dimension names and labels
  /// unquoted.
  std::string_view upTo(std::string_view symbols);

  bool atNumber();
  /// Whether the number that follows is written without a fraction or an exponent.
  bool atInteger() const;
  std::int64_t integer();
  std::uint64_t unsignedInteger();
  double real();

  /// Reads `item`s separated by commas, then `close`. The opening symbol has been read.
  template <class ReadItem>
  void listUntil(char close, const ReadItem& item) {
    while (!accept(close)) {
      item();
      if (!accept(',')) return expect(close);
    }
  }

  [[noreturn]] void failHere(std::string_view message) const;
  [[noreturn]] void failExpecting(std::string_view expected);

 private:
  template <class Number>
  Number number(std::string_view expected);

  std::string_view text_;
  std::size_t position_ = 0;
};

}  // namespace gw
