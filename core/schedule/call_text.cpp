#include "core/schedule/call_text.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace gw {
namespace {

class CallParser {
 public:
  explicit CallParser(std::string_view text) : text_(text) {}

  CallText parse() {
    skipAssignment();
    CallTerm call = term(0);
    if (call.form != CallTerm::Form::Call) fail("{}: a scheduler's constructor is expected here", call.place);
    take(';');
    if (peek() != '\0' || at_ < text_.size()) reject("only one call can be read");
    return {std::move(call), std::move(comments_)};
  }

 private:
  static bool isDigit(char c) { return c >= '0' && c <= '9'; }
  static bool isLetter(char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

  std::string place() {
    for (; counted_ < at_; ++counted_) {
      if (text_[counted_] != '\n') continue;
      ++line_;
      lineStart_ = counted_ + 1;
    }
    return fmt::format("line {}, column {}", line_, at_ - lineStart_ + 1);
  }

  [[noreturn]] void reject(std::string_view why) {
    const bool hasEnded = peek() == '\0' && at_ == text_.size();
    fail("{}: {}", place(), hasEnded ? "the call ends too soon" : why);
  }

  /// The next character after spaces and comments.
  char peek() {
    while (at_ < text_.size()) {
      const std::string_view rest = text_.substr(at_);
      const bool isBlock = rest.starts_with("/*");
      if (isBlock || rest.starts_with('#') || rest.starts_with("//")) {
        const std::size_t length = std::min(rest.find(isBlock ? "*/" : "\n"), rest.size());
        comments_.append(rest.substr(0, length)).append("\n");
        at_ = std::min(at_ + length + (isBlock ? 2 : 0), text_.size());
      } else if (std::string_view(" \t\r\n\\").find(rest.front()) != std::string_view::npos) {
        ++at_;
      } else {
        return rest.front();
      }
    }
    return '\0';
  }

  bool take(char wanted) {
    const bool isThere = peek() == wanted;
    at_ += isThere ? 1 : 0;
    return isThere;
  }

  std::string word() {
    peek();
    const std::size_t start = at_;
    while (at_ < text_.size() && (isLetter(text_[at_]) || isDigit(text_[at_]) || text_[at_] == '.')) ++at_;
    return std::string(text_.substr(start, at_ - start));
  }

  /// "scheduler =" or "final ISchedule schedule ="
  void skipAssignment() {
    while (isLetter(peek())) word();
    if (take('=')) return;
    at_ = 0;
    comments_.clear();
  }

  Json number() {
    std::string digits(1, text_[at_++]);
    digits += word();
    if (at_ < text_.size() && lowerCase(digits).ends_with('e') && (text_[at_] == '-' || text_[at_] == '+')) {
      digits += text_[at_++];
      digits += word();
    }
    std::erase(digits, '_');
    if (std::string_view("dDfFlL").find(digits.back()) != std::string_view::npos) digits.pop_back();
    const std::optional<double> value = parseNumber(digits.starts_with('+') ? digits.substr(1) : digits);
    return value ? jsonOf(*value) : Json();
  }

  void items(CallTerm& outer, char closing, int depth) {
    constexpr int kDeepest = 40;
    if (depth > kDeepest) reject("it nests too deeply");
    while (!take(closing)) {
      CallTerm item = term(depth + 1);
      if (outer.form == CallTerm::Form::Call && item.form == CallTerm::Form::Name && take('=')) {
        std::string keyword = std::move(item.name);
        item = term(depth + 1);
        item.keyword = std::move(keyword);
      }
      outer.items.push_back(std::move(item));
      if (!take(',') && peek() != closing)
        reject("only literals can be arguments, so work this one out first");
    }
  }

  void named(CallTerm& result, int depth) {
    static const Json kConstants{{"True", true},
                                 {"true", true},
                                 {"False", false},
                                 {"false", false},
                                 {"None", nullptr},
                                 {"Double.NaN", "NaN"},
                                 {"Double.POSITIVE_INFINITY", "Infinity"},
                                 {"Double.NEGATIVE_INFINITY", "-Infinity"}};
    result.name = word();
    if (result.name == "new") result.name = word();
    if (kConstants.contains(result.name)) {
      result.literal = kConstants[result.name];
      return;
    }
    result.form = take('(') ? CallTerm::Form::Call : CallTerm::Form::Name;
    if (result.form == CallTerm::Form::Name) return;
    items(result, ')', depth);
    while (take('.')) {
      CallTerm& method =
          result.methods.emplace_back(CallTerm{.form = CallTerm::Form::Call, .place = place()});
      method.name = word();
      if (!take('(')) reject("a method's arguments are expected here");
      items(method, ')', depth);
    }
  }

  CallTerm term(int depth) {
    const char first = peek();
    CallTerm result{.place = place()};
    if (isLetter(first)) {
      named(result, depth);
    } else if (first == '[' || first == '(') {
      ++at_;
      result.form = CallTerm::Form::List;
      items(result, first == '[' ? ']' : ')', depth);
    } else if (first == '"' || first == '\'') {
      const std::size_t end = text_.find(first, at_ + 1);
      if (end == std::string_view::npos) reject("this quotation mark is never closed");
      result.literal = Json::parse(jsonString(text_.substr(at_ + 1, end - at_ - 1)));
      at_ = end + 1;
    } else if (isDigit(first) || first == '.' || first == '-' || first == '+') {
      result.literal = number();
      if (result.literal.is_null()) fail("{}: this is not a number", result.place);
    } else {
      reject("only literals can be arguments");
    }
    return result;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::string comments_;
  /// Lines are counted up to there.
  std::size_t counted_ = 0;
  std::size_t line_ = 1;
  std::size_t lineStart_ = 0;
};

}  // namespace

CallText parseCallText(std::string_view text) {
  constexpr std::int64_t kMostBytes = std::int64_t{1} << 20U;
  if (std::ssize(text) > kMostBytes) fail("a call may take up to {}", formatBytes(kMostBytes));
  return CallParser(withoutByteOrderMark(text)).parse();
}

}  // namespace gw
