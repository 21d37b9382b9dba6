#include "core/memory/exact_search.h"

#include <algorithm>
#include <array>
#include <limits>

#include "core/memory/sections.h"

namespace gw {
namespace {

constexpr std::int64_t kMostTableEntries = 8'000'000;
/// The `rest` of a placed buffer: above every capacity, yet a size can be added to it.
constexpr std::int64_t kPlaced = std::numeric_limits<std::int64_t>::max() / 2;
/// Ranking a buffer costs about this many plain visits.
constexpr std::int64_t kRankingEffort = 32;

/// The order of three keys: lifetime, area, and the most bytes waiting in any of a buffer's sections.
using Ranking = std::array<std::size_t, 3>;
constexpr std::array<Ranking, 3> kRankings{{{0, 1, 2}, {2, 1, 0}, {2, 0, 1}}};

/// The search chooses an order and never an address: each buffer drops onto those placed before it.
class Search {
 public:
  Search(const std::vector<Buffer>& buffers, Sections sections, std::int64_t capacity, std::int64_t effort,
         const Progress& progress)
      : buffers_(buffers),
        sections_(std::move(sections)),
        capacity_(capacity),
        effort_(effort),
        progress_(progress),
        waiting_(sections_.members.size()),
        crossing_(waiting_.size()),
        witness_(waiting_.size()) {
    for (int buffer = 0; buffer < std::ssize(buffers); ++buffer) {
      sizes_.push_back(buffers[buffer].size);
      offsets_.push_back(buffers[buffer].pinnedOffset.value_or(0));
      rest_.push_back(runsOf(buffer).empty() ? kPlaced : offsets_.back());
      if (runsOf(buffer).empty()) continue;
      ranked_.push_back(buffer);
      count(buffer, 1);
    }
    for (std::size_t section = 0; section < witness_.size(); ++section)
      witness_[section] = sections_.members[section].front();
  }

  SearchResult run() {
    if (ranked_.empty()) return {offsets_};
    divide({0, ranked_.size(), 0, static_cast<int>(waiting_.size())});
    for (const Piece& piece : std::vector(pieces_)) {
      const Outcome outcome = solveInRounds(piece);
      if (outcome != Outcome::Packed) return {.isImpossible = outcome == Outcome::Impossible};
    }
    return {offsets_};
  }

 private:
  enum class Outcome : std::uint8_t { Packed, Impossible, GaveUp };

  /// Buffers are placed by ascending rest, then rank, so that each packing is visited once.
  using Turn = std::pair<std::int64_t, std::size_t>;

  /// Buffers that no other unplaced one meets: a range of `ranked_`, and their sections.
  struct Piece {
    std::size_t first;
    std::size_t end;
    int firstSection;
    int endSection;
    Turn earliest{};
  };

  struct Step {
    Piece piece;
    /// Candidates must rest below this.
    std::int64_t ceiling;
    /// The stacks' sizes before its placement.
    std::size_t changes;
    std::size_t ranked;
    std::size_t pieces;
    /// The first of the pieces left by its placement that is not solved yet.
    std::size_t nextPiece = 0;
  };

  struct Change {
    int buffer;
    std::int64_t rest;
  };

  const std::vector<Sections::Run>& runsOf(int buffer) const { return sections_.runs[buffer]; }

  /// No one ranking suits every input, so each gets its turn with a budget that doubles.
  Outcome solveInRounds(Piece piece) {
    for (auto steps = static_cast<std::int64_t>(2 * (piece.end - piece.first)); effort_ > 0; steps *= 2) {
      for (const Ranking& ranking : kRankings) {
        ranking_ = ranking;
        rank(piece);
        const Outcome outcome = solve(piece, steps);
        if (outcome != Outcome::GaveUp) return outcome;
      }
    }
    return Outcome::GaveUp;
  }

  Outcome solve(const Piece& whole, std::int64_t steps) {
    std::vector<Step> stack{stepFor(whole)};
    bool needsCandidate = true;
    while (!stack.empty()) {
      if (steps < 0 || effort_ < 0) {
        takeBack(stack.front());
        return Outcome::GaveUp;
      }
      Step& step = stack.back();
      if (needsCandidate && !placeNextCandidate(step)) {
        stack.pop_back();
        continue;
      }
      needsCandidate = step.nextPiece < pieces_.size();
      if (needsCandidate) {
        if (--steps % 1024 == 0) progress_.throwIfCancelled();
        stack.push_back(stepFor(pieces_[step.nextPiece++]));
      } else {
        ranked_.resize(step.ranked);
        pieces_.resize(step.pieces);
        stack.pop_back();
      }
    }
    return needsCandidate ? Outcome::Impossible : Outcome::Packed;
  }

  Step stepFor(const Piece& piece) {
    // Nothing goes below the candidate any more, so the fullest section has to fit above it.
    std::int64_t ceiling =
        capacity_ + 1 - *std::max_element(&waiting_[piece.firstSection], &waiting_[piece.endSection - 1] + 1);
    // A buffer that fits wholly beneath the candidate loses nothing by going first.
    for (std::size_t at = piece.first; at < piece.end; ++at)
      ceiling = std::min(ceiling, rest_[ranked_[at]] + sizes_[ranked_[at]]);
    effort_ -= piece.endSection - piece.firstSection + static_cast<std::int64_t>(piece.end - piece.first);
    return {piece, ceiling, changes_.size(), ranked_.size(), pieces_.size()};
  }

  bool placeNextCandidate(Step& step) {
    Piece& piece = step.piece;
    while (true) {
      takeBack(step);
      Turn turn{step.ceiling, piece.end};
      for (std::size_t at = piece.first; at < piece.end; ++at) {
        const std::int64_t rest = rest_[ranked_[at]];
        if (rest < turn.first && rest >= piece.earliest.first + (at < piece.earliest.second ? 1 : 0))
          turn = {rest, at};
      }
      effort_ -= static_cast<std::int64_t>(piece.end - piece.first);
      if (turn.second == piece.end) return false;
      piece.earliest = {turn.first, turn.second + 1};
      const int buffer = ranked_[turn.second];
      if (!place(buffer)) continue;

      step.nextPiece = pieces_.size();
      const int first = runsOf(buffer).front().first;
      const int last = runsOf(buffer).back().end - 1;
      const bool divides = piece.end - piece.first == 1 || isEmpty(piece) ||
                           std::find(&crossing_[first], &crossing_[last], 0) != &crossing_[last];
      divides ? divide(piece) : pieces_.push_back(piece);
      return true;
    }
  }

  bool isEmpty(const Piece& piece) const {
    return piece.endSection - piece.firstSection == 1 && waiting_[piece.firstSection] == 0;
  }

  /// False if that leaves no room for the others.
  bool place(int buffer) {
    const std::int64_t offset = offsets_[buffer] = rest_[buffer];
    if (offset + sizes_[buffer] > capacity_) return false;
    setRest(buffer, kPlaced);
    count(buffer, -1);
    int first = std::numeric_limits<int>::max();
    int end = 0;
    effort_ -= 2 * std::ssize(sections_.neighbours[buffer]);
    for (const auto [other, height] : sections_.neighbours[buffer]) {
      if (rest_[other] >= offset + height) continue;
      const Buffer& lifted = buffers_[other];
      if (lifted.pinnedOffset) return false;
      setRest(other, lifted.alignment == 1 ? offset + height : roundUp(offset + height, lifted.alignment));
      first = std::min(first, runsOf(other).front().first);
      end = std::max(end, runsOf(other).back().end);
    }
    for (int section = first; section < end; ++section) {
      if (!hasRoom(section)) return false;
    }
    effort_ -= std::max(end - first, 0);
    return true;
  }

  /// Whether some buffer of the section rests low enough for all of them to fit above that.
  bool hasRoom(int section) {
    const std::int64_t highest = capacity_ - waiting_[section];
    if (waiting_[section] == 0 || rest_[witness_[section]] <= highest) return true;
    for (const int buffer : sections_.members[section]) {
      --effort_;
      if (rest_[buffer] > highest) continue;
      witness_[section] = buffer;
      return true;
    }
    return false;
  }

  void setRest(int buffer, std::int64_t rest) {
    changes_.push_back({buffer, rest_[buffer]});
    rest_[buffer] = rest;
  }

  void count(int buffer, int sign) {
    for (const Sections::Run run : runsOf(buffer)) {
      for (int section = run.first; section < run.end; ++section) waiting_[section] += sign * run.height;
    }
    const int first = runsOf(buffer).front().first;
    const int last = runsOf(buffer).back().end - 1;
    for (int section = first; section < last; ++section) crossing_[section] += sign;
    effort_ -= last - first;
  }

  void takeBack(const Step& step) {
    for (; changes_.size() > step.changes; changes_.pop_back()) {
      const auto [buffer, rest] = changes_.back();
      if (rest_[buffer] == kPlaced) count(buffer, 1);
      rest_[buffer] = rest;
    }
    ranked_.resize(step.ranked);
    pieces_.resize(step.pieces);
  }

  /// Adds a piece for each stretch of sections that no unplaced buffer leaves.
  void divide(Piece whole) {
    const std::size_t start = ranked_.size();
    for (std::size_t at = whole.first; at < whole.end; ++at) {
      const int buffer = ranked_[at];
      if (rest_[buffer] != kPlaced) ranked_.push_back(buffer);
    }
    const auto firstSectionOf = [&](int buffer) { return runsOf(buffer).front().first; };
    std::ranges::sort(ranked_.begin() + static_cast<std::ptrdiff_t>(start), ranked_.end(), {},
                      firstSectionOf);
    for (std::size_t at = start; at < ranked_.size();) {
      Piece piece{at, at, firstSectionOf(ranked_[at]), firstSectionOf(ranked_[at]) + 1};
      for (; at < ranked_.size() && firstSectionOf(ranked_[at]) < piece.endSection; ++at)
        piece.endSection = std::max(piece.endSection, runsOf(ranked_[at]).back().end);
      piece.end = at;
      rank(piece);
      pieces_.push_back(piece);
    }
  }

  void rank(const Piece& piece) {
    keys_.clear();
    for (std::size_t at = piece.first; at < piece.end; ++at) {
      const int buffer = ranked_[at];
      const int first = runsOf(buffer).front().first;
      const int last = runsOf(buffer).back().end - 1;
      const auto lifetime = static_cast<double>(buffers_[buffer].upper - buffers_[buffer].lower);
      const std::array key{lifetime, lifetime * static_cast<double>(sizes_[buffer]),
                           static_cast<double>(*std::max_element(&waiting_[first], &waiting_[last] + 1))};
      keys_.push_back({{-key[ranking_[0]], -key[ranking_[1]], -key[ranking_[2]]}, buffer});
      effort_ -= kRankingEffort + last - first;
    }
    std::ranges::sort(keys_);
    for (std::size_t at = piece.first; at < piece.end; ++at) ranked_[at] = keys_[at - piece.first].second;
  }

  const std::vector<Buffer>& buffers_;
  Sections sections_;
  std::int64_t capacity_;
  std::int64_t effort_;
  const Progress& progress_;
  Ranking ranking_ = kRankings.front();

  std::vector<std::int64_t> sizes_;
  Offsets offsets_;
  /// By buffer: where it would land if it were placed now.
  std::vector<std::int64_t> rest_;
  /// By section: the bytes of its unplaced buffers, and how many of them go on into the next section.
  std::vector<std::int64_t> waiting_;
  std::vector<int> crossing_;
  /// By section: the buffer that last showed it to have room. Only a guess, so it is never taken back.
  std::vector<int> witness_;

  std::vector<Change> changes_;
  std::vector<int> ranked_;
  std::vector<Piece> pieces_;
  std::vector<std::pair<std::array<double, 3>, int>> keys_;
};

}  // namespace

SearchResult searchPacking(const std::vector<Buffer>& buffers, std::int64_t capacity, std::int64_t effort,
                           const Progress& progress) {
  if (capacity < lowerBoundOf(buffers)) return {.isImpossible = true};
  std::optional<Sections> sections = Sections::of(buffers, std::min(effort, kMostTableEntries));
  if (!sections) return {};
  SearchResult result =
      Search(buffers, std::move(*sections), std::min(capacity, kPlaced / 2), effort, progress).run();
  // The search counts the bytes below a gap's window as taken, so a packing that uses them may still exist.
  const auto hasRaisedWindow = [](const Buffer& buffer) {
    return std::ranges::any_of(buffer.extents(), [](const Extent& extent) { return extent.low > 0; });
  };
  if (std::ranges::any_of(buffers, hasRaisedWindow)) result.isImpossible = false;
  return result;
}

}  // namespace gw
