#include "core/schedule/constructor_call.h"

#include "core/base/text.h"
#include "core/schedule/call_text.h"
#include "core/schedule/editing.h"
#include "core/schedule/json_document.h"
#include "core/schedule/nd4j_json.h"

namespace gw {
namespace {

using TermForm = CallTerm::Form;

std::string lastNameOf(const CallTerm& term) {
  return term.name.substr(term.name.rfind('.') + 1);
}

Json literalOf(const CallTerm& term) {
  if (term.form == TermForm::Literal) return term.literal;
  if (term.form != TermForm::List)
    fail("{}: '{}' is not a literal; put its value in its place", term.place, term.name.substr(0, 60));
  Json list = Json::array();
  for (const CallTerm& item : term.items) list.push_back(literalOf(item));
  return list;
}

template <class Work>
auto atPlaceOf(const CallTerm& term, const Work& work) {
  return explainFailure([&] { return term.place; }, work);
}

/// Of the arguments that may be given without their names.
std::vector<std::string_view> positionalNames(const std::string& name) {
  static const std::map<std::string, std::string_view> kUnlikeTheirKinds{
      {"SequentialLR", "optimizer schedulers milestones last_epoch"},
      {"ChainedScheduler", "schedulers optimizer"},
      {"MultiStepLR", "optimizer milestones gamma last_epoch"},
      {"OneCycleLR",
       "optimizer max_lr total_steps epochs steps_per_epoch pct_start anneal_strategy cycle_momentum "
       "base_momentum max_momentum div_factor final_div_factor three_phase last_epoch"},
      {"CyclicLR",
       "optimizer base_lr max_lr step_size_up step_size_down mode gamma scale_fn scale_mode cycle_momentum "
       "base_momentum max_momentum last_epoch"},
      {"get_cosine_with_min_lr_schedule_with_warmup",
       "optimizer num_warmup_steps num_training_steps num_cycles last_epoch min_lr min_lr_rate"},
      // The order of its others depends on the version.
      {"get_wsd_schedule", "optimizer num_warmup_steps"}};
  if (kUnlikeTheirKinds.contains(name)) return splitText(kUnlikeTheirKinds.at(name), ' ');
  std::vector<std::string_view> names{"optimizer"};
  if (const ScheduleKind* kind = findKind(name)) {
    for (const Parameter& parameter : std::span(kind->parameters).subspan(kind->indexOf("base_lr") ? 1 : 0))
      names.push_back(parameter.name);
  }
  names.emplace_back("last_epoch");
  return names;
}

Json descriptionOf(const CallTerm& call) {
  const std::string name = lastNameOf(call);
  if (call.form != TermForm::Call) fail("{}: write each scheduler's own call here", call.place);
  if (!call.methods.empty()) fail("{}: only the constructor can be read", call.methods.front().place);
  if (!findKind(name) && name != "SequentialLR" && name != "get_constant_schedule") return {{"class", name}};
  const std::vector<std::string_view> names = positionalNames(name);
  Json arguments = Json::object();
  for (std::size_t index = 0; index < call.items.size(); ++index) {
    const CallTerm& item = call.items[index];
    if (item.keyword.empty() &&
        (index >= names.size() || (index > 0 && !call.items[index - 1].keyword.empty())))
      fail("{}: this argument needs its name", item.place);
    const std::string keyword = item.keyword.empty() ? std::string(names[index]) : item.keyword;
    if (arguments.contains(keyword)) fail("{}: {} is given twice", item.place, keyword);
    if (keyword == "optimizer") {
      if (item.form != TermForm::Name) fail("{}: the optimizer's name is expected here", item.place);
    } else if (keyword == "schedulers" && item.form == TermForm::List) {
      for (const CallTerm& part : item.items) arguments[keyword].push_back(descriptionOf(part));
    } else {
      arguments[keyword] = literalOf(item);
    }
  }
  arguments.erase("scale_mode");  // It counts only beside scale_fn.
  return {{"class", name}, {"args", arguments}};
}

ScheduleUnit scheduleTypeOf(const CallTerm& call) {
  const std::string type = call.items.empty() ? "" : lastNameOf(call.items.front());
  if (type != "EPOCH" && type != "ITERATION")
    fail("{}: ScheduleType.ITERATION or ScheduleType.EPOCH is expected here",
         (call.items.empty() ? call : call.items.front()).place);
  return type == "EPOCH" ? ScheduleUnit::Epoch : ScheduleUnit::Iteration;
}

std::vector<double> numbersIn(std::span<const CallTerm> items) {
  std::vector<double> numbers;
  for (const CallTerm& item : items) {
    const Json literal = literalOf(item);
    if (!item.keyword.empty()) fail("{}: Java takes no arguments by name", item.place);
    numbers.push_back(atPlaceOf(item, [&] { return numberOf(literal, "the argument"); }));
  }
  return numbers;
}

Schedule builtMap(const CallTerm& call) {
  const ScheduleUnit unit = scheduleTypeOf(call);
  std::map<std::int32_t, double> values;
  for (const CallTerm& method : call.methods) {
    const std::vector<double> pair = numbersIn(method.items);
    if (method.name == "build" && pair.empty()) continue;
    if (method.name != "add" || pair.size() != 2)
      fail("{}: add(position, value) or build() is expected here", method.place);
    values[atPlaceOf(method, [&] { return toPosition(pair[0]); })] = pair[1];
  }
  std::vector<SchedulePoint> points;
  points.reserve(values.size());
  for (const auto& [position, value] : values) points.push_back({position, value});
  return atPlaceOf(call, [&] { return Schedule::map(unit, std::move(points)); });
}

Schedule javaSchedule(const CallTerm& call) {
  if (call.name.ends_with("MapSchedule.Builder")) return builtMap(call);
  const ScheduleKind* kind = call.form == TermForm::Call ? findKind(lastNameOf(call)) : nullptr;
  if (!kind || kind->family != ScheduleKind::Family::Nd4j)
    fail("{}: a constructor of ND4J's schedules is expected here; for a map, its Builder", call.place);
  if (!call.methods.empty()) fail("{}: only the constructor can be read", call.methods.front().place);
  std::vector<Schedule> parts;
  if (kind->parts == ScheduleKind::Parts::One && !call.items.empty())
    parts.push_back(javaSchedule(call.items.front()));
  const ScheduleUnit unit = takesScheduleType(*kind)
                                ? scheduleTypeOf(call)
                                : (parts.empty() ? ScheduleUnit::Iteration : parts[0].unit());
  std::vector<double> numbers =
      numbersIn(std::span(call.items).subspan(takesScheduleType(*kind) ? 1 : parts.size()));
  if (kind->name == "CycleSchedule" && numbers.size() == 2)
    numbers = {0.1 * numbers[0], numbers[0], numbers[1], std::round(0.1 * numbers[1]), 0.1};
  std::vector<Parameter> required = kind->parameters;
  std::erase_if(required, std::mem_fn(&Parameter::isOptional));
  if (numbers.size() != required.size())
    fail("{}: {} takes the numbers {}", call.place, kind->name,
         join(required, ", ", std::mem_fn(&Parameter::name)));
  numbers.resize(kind->parameters.size(), kUnset);
  return atPlaceOf(call, [&] { return Schedule(*kind, numbers, {}, parts).withUnit(unit); });
}

std::optional<double> rateInComments(std::string comments) {
  std::erase(comments, ' ');
  const std::size_t at = comments.find("lr=");
  if (at == std::string::npos || (at > 0 && comments[at - 1] == '_')) return std::nullopt;
  return parseNumber(comments.substr(at + 3, comments.find_first_of(",;)\r\n", at) - at - 3));
}

}  // namespace

bool mentionsConstructor(std::string_view text) {
  const std::string start = lowerCase(text.substr(0, 4096));
  return std::ranges::any_of(
      std::array{"lr(", "schedule(", "scheduler(", "restarts(", "builder(", "warmup(", "plateau("},
      [&](const char* ending) { return start.find(ending) != std::string::npos; });
}

Schedule parseConstructorCall(std::string_view text, Notes& notes, const std::optional<Schedule>& like) {
  const CallText parsed = parseCallText(text);
  const CallTerm& call = parsed.call;
  if (call.name.ends_with("Schedule") || call.name.ends_with(".Builder")) return javaSchedule(call);

  Json description = descriptionOf(call);
  const auto read = [&](double rate, Notes& into) {
    description["base_lr"] = rate;
    return atPlaceOf(call, [&] { return readPyTorchSchedule(description, into); });
  };
  const std::optional<double> stated = rateInComments(parsed.comments);
  const double rate = stated.value_or(like ? peakOf(*like, kLastPosition) : 1);
  const Schedule schedule = read(rate, notes);
  if (Notes repeated; !stated && read(2 * rate, repeated) != schedule) {
    if (!like)
      fail("{}: the call does not hold the optimizer's rate; add it as a comment, such as # lr=0.1",
           call.place);
    notes.push_back(fmt::format(
        "The call does not hold the optimizer's rate, so base_lr is {}, as high as the curve was.",
        formatNumber(rate)));
  }
  const auto says = [&](const char* words) {
    return lowerCase(parsed.comments).find(words) != std::string::npos;
  };
  const bool countsEpochs =
      says("every epoch") || (!says("every step") && like && like->unit() == ScheduleUnit::Epoch);
  return schedule.withUnit(countsEpochs ? ScheduleUnit::Epoch : ScheduleUnit::Iteration);
}

}  // namespace gw
