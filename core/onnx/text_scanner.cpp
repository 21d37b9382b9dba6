#include "core/onnx/text_scanner.h"

#include <algorithm>
#include <charconv>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gw {
namespace {

bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

bool startsWord(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

}  // namespace

char TextScanner::peek() {
  while (position_ < text_.size()) {
    const char c = text_[position_];
    if (c == '#') {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else if (c == ' ' || c == '\t' || c == '\r' || c == '\n') {
      ++position_;
    } else {
      if (c == '\0') failHere("the text holds a zero byte");
      return c;
    }
  }
  return '\0';
}

bool TextScanner::accept(char symbol) {
  if (peek() != symbol) return false;
  ++position_;
  return true;
}

void TextScanner::expect(char symbol) {
  if (!accept(symbol)) failExpecting(fmt::format("'{}'", symbol));
}

std::string_view TextScanner::word() {
  if (!startsWord(peek())) return {};
  const std::size_t start = position_;
  while (position_ < text_.size() && (startsWord(text_[position_]) || isDigit(text_[position_]))) ++position_;
  return text_.substr(start, position_ - start);
}

std::string TextScanner::optionalName() {
  return peek() == '"' ? quoted() : std::string(word());
}

std::string TextScanner::name() {
  if (peek() != '"' && !startsWord(peek())) failExpecting("a name");
  return optionalName();
}

std::string TextScanner::quoted() {
  expect('"');
  std::string content;
  for (std::size_t at = position_; at < text_.size(); ++at) {
    if (text_[at] == '"') {
      position_ = at + 1;
      return content;
    }
    if (text_[at] == '\\' && at + 1 < text_.size()) ++at;
    content += text_[at];
  }
  failHere("this string never ends");
}

std::string_view TextScanner::upTo(std::string_view symbols) {
  const std::size_t start = position_;
  while (position_ < text_.size() && symbols.find(text_[position_]) == std::string_view::npos &&
         text_[position_] != '\n')
    ++position_;
  return trimmed(text_.substr(start, position_ - start));
}

bool TextScanner::atNumber() {
  const char c = peek();
  const std::string next = lowerCase(TextScanner(*this).word());
  return isDigit(c) || c == '-' || c == '+' || c == '.' || next == "inf" || next == "infinity" ||
         next == "nan";
}

bool TextScanner::atInteger() const {
  TextScanner ahead = *this;
  if (!ahead.accept('-')) ahead.accept('+');
  if (!isDigit(ahead.peek())) return false;
  const std::size_t end = text_.find_first_not_of("0123456789", ahead.position_);
  return end == std::string_view::npos || std::string_view(".eE").find(text_[end]) == std::string_view::npos;
}

template <class Number>
Number TextScanner::number(std::string_view expected) {
  accept('+');
  Number value{};
  const auto [end, error] = std::from_chars(text_.data() + position_, text_.data() + text_.size(), value);
  if (error == std::errc::result_out_of_range) failHere("this number is out of range");
  if (error != std::errc()) failExpecting(expected);
  position_ = end - text_.data();
  return value;
}

std::int64_t TextScanner::integer() {
  if (!atInteger()) failExpecting("a whole number");
  return number<std::int64_t>("a whole number");
}

std::uint64_t TextScanner::unsignedInteger() {
  if (!atInteger()) failExpecting("a whole number");
  return number<std::uint64_t>("a number that is not negative");
}

double TextScanner::real() {
  return number<double>("a number");
}

void TextScanner::failHere(std::string_view message) const {
  const std::string_view before = text_.substr(0, position_);
  const std::size_t lineStart = before.rfind('\n') + 1;  // Wraps to zero on the first line.
  fail("line {}, column {}: {}", std::ranges::count(before, '\n') + 1, position_ - lineStart + 1, message);
}

void TextScanner::failExpecting(std::string_view expected) {
  if (peek() == '\0') failHere(fmt::format("expected {}, but the text ends; it may be truncated", expected));
  const std::string_view next = text_.substr(position_, 20);
  failHere(fmt::format("expected {}, found '{}'", expected, next.substr(0, next.find_first_of(" \r\n"))));
}

}  // namespace gw
