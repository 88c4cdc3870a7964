#include "fleet/facts/one_off_labels.h"

#include <cctype>
#include <cstdlib>

#include <fmt/format.h>

#include "fleet/facts/fleet.h"

namespace runnerwatch::fleet {
namespace {

using Form = OneOffLabels::Form;

// Sizes and versions make labels of one form too, but few, and most of those are asked for again.
constexpr int labels_of_a_made_up_form = 10;
constexpr int times_as_many_as_last = 4;
constexpr std::size_t most_lasting_labels = 2000;

bool is_of_a_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '*'; }
bool is_a_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::vector<std::string> parts_of(const std::string& label) {
  std::vector<std::string> parts;
  for (const char letter : label) {
    if (parts.empty() || is_of_a_word(letter) != is_of_a_word(parts.back().back())) parts.emplace_back();
    parts.back() += letter;
  }
  return parts;
}

// A label with its run's id is made for that run already. Only its numbers, such as a matrix's index, may change too.
std::string key_of_form(const std::string& label, std::vector<std::string> parts) {
  if (contains(label, "*")) {
    for (std::string& part : parts) {
      if (std::ranges::all_of(part, is_a_digit)) part = "*";
    }
    return join(parts, "");
  }
  const bool has_a_stem = parts.size() > 1 && std::ranges::none_of(parts.front(), is_a_digit);
  return fmt::format("{} {}", has_a_stem ? parts.front() : "", parts.size());
}

bool fits(const Form& form, const std::string& label, const std::vector<std::string>& parts) {
  // A counter gains digits.
  const bool has_its_length =
      contains(label, "*") || (label.size() >= form.shortest && label.size() <= form.longest + 1);
  return has_its_length && std::ranges::equal(form.parts, parts, [](const auto& own, const auto& part) {
           return own == "*" || own == part;
         });
}

// Letters and digits take turns in it, as nobody would type them.
bool looks_random(const std::string& label) {
  constexpr int fewest_turns = 4;
  int turns = 0;
  for (std::size_t n = 1; n < label.size(); ++n)
    turns += is_of_a_word(label[n - 1]) && is_of_a_word(label[n]) && is_a_digit(label[n - 1]) != is_a_digit(label[n]);
  return turns >= fewest_turns;
}

void count_label(OneOffLabels& known, const std::string& label, OneOffLabels::Use& use) {
  use.is_counted = true;
  const auto parts = parts_of(label);
  Form& form = known.forms.try_emplace(key_of_form(label, parts), Form{parts, label.size()}).first->second;
  form.last_seen = std::max(form.last_seen, use.last_seen);
  // Its name must stay as it is.
  if (form.is_made_up && fits(form, label, parts)) return;
  for (std::size_t n = 0; n < parts.size(); ++n) {
    if (form.parts[n] != parts[n]) form.parts[n] = "*";
  }
  form.shortest = std::min(form.shortest, label.size());
  form.longest = std::max(form.longest, label.size());
  if (++form.labels < labels_of_a_made_up_form || form.is_made_up) return;
  const auto is_like_it = [&](const std::string& other) { return fits(form, other, parts_of(other)); };
  form.is_made_up = form.labels >= times_as_many_as_last * std::ranges::count_if(known.lasting, is_like_it);
}

bool may_be_made_up(const OneOffLabels& known, const std::string& label) {
  return !label.empty() && !is_given_by_the_runner_program(label) && !known.lasting.contains(label);
}

void make_lasting(OneOffLabels& known, const std::string& label) {
  known.uses.erase(label);
  if (known.lasting.size() == most_lasting_labels) known.lasting.erase(known.lasting.begin());
  known.lasting.insert(label);
}

constexpr std::string_view digits = "0123456789";
// A new server's run 2022 must not be found in windows-2022.
constexpr std::size_t fewest_digits = 5;

// With * for each whole number that `is_run(number, label with * for it)` accepts.
template <typename IsRun>
Labels starred(const Labels& labels, IsRun is_run) {
  if (std::ranges::none_of(labels.names(), may_hold_a_run_id)) return labels;
  std::vector<std::string> names = labels.names();
  for (std::string& name : names) {
    for (std::size_t at = name.find_first_of(digits); at != std::string::npos; at = name.find_first_of(digits, at)) {
      const std::string number = name.substr(at, name.find_first_not_of(digits, at) - at);
      const auto id = number.size() < fewest_digits ? std::nullopt : parse_number<Id>(number);
      const std::string pattern = std::string(name).replace(at, number.size(), "*");
      const bool is_its_run = id && is_run(*id, pattern);
      if (is_its_run) name = pattern;
      at += is_its_run ? 1 : number.size();
    }
  }
  return Labels(std::move(names));
}

}  // namespace

void OneOffLabels::note_use(const Labels& labels, Id run, Time at) {
  for (const std::string& label : labels.names()) {
    if (!may_be_made_up(*this, label)) continue;
    Use& use = uses.try_emplace(label, Use{run}).first->second;
    use.last_seen = std::max(use.last_seen, at);
    const bool has_a_run_id = contains(label, "*");
    if (use.run != run && !has_a_run_id) {
      make_lasting(*this, label);
    } else if (!use.is_counted && (has_a_run_id || looks_random(label))) {
      count_label(*this, label, use);
    }
  }
}

void OneOffLabels::note_end(const Labels& labels, const std::string& runner) {
  for (const std::string& label : labels.names()) {
    if (Use* use = find_in(uses, label)) use->runner = runner;
  }
}

void OneOffLabels::note_lasting(const Labels& labels) {
  for (const std::string& label : labels.names()) {
    if (may_be_made_up(*this, label) && !contains(label, "*")) make_lasting(*this, label);
  }
}

bool OneOffLabels::has_any() const {
  return std::ranges::any_of(forms, [](const auto& form) { return form.second.is_made_up; });
}

Labels OneOffLabels::starred(const Labels& labels) const {
  if (!has_any()) return labels;
  std::vector<std::string> names = labels.names();
  for (std::string& label : names) {
    if (!may_be_made_up(*this, label)) continue;
    const auto parts = parts_of(label);
    const Form* form = find_in(forms, key_of_form(label, parts));
    if (form && form->is_made_up && fits(*form, label, parts)) label = join(form->parts, "");
  }
  return Labels(std::move(names));
}

Id OneOffLabels::run_of(const Labels& labels) const {
  for (const std::string& label : labels.names()) {
    if (const Use* use = find_in(uses, label)) return use->run;
  }
  return unknown_run;
}

void count_one_off_labels(Fleet& fleet) {
  for (auto& [_, org] : fleet.orgs) {
    for (auto& [label, use] : org.one_off_labels.uses) {
      if (use.is_counted || use.runner.empty()) continue;
      const auto lists_it = [&runner = use.runner](const auto& list) { return list.second.runners.contains(runner); };
      if (std::ranges::none_of(fleet.lists, lists_it)) count_label(org.one_off_labels, label, use);
    }
  }
}

bool names_a_one_off_label(const Fleet& fleet, const ScopedName& name) {
  const Org* org = find_in(fleet.orgs, owner_of(name.scope));
  if (!org || !org->one_off_labels.has_any() || fleet.policy.rule_of(name) || fleet.scale_sets.contains(name))
    return false;
  const Labels labels = Labels::parse(name.name);
  return org->one_off_labels.starred(labels) != labels;
}

Labels without_own_run(Fleet& fleet, const Run& run, const JobReport& job, Time at) {
  Org& org = fleet.orgs.at(fleet.repos.at(run.repo).org_list);
  const Labels asked = starred(job.labels, [&](Id number, const std::string& pattern) {
    if (number != run.id) return false;
    RunLabel& known = org.run_labels[pattern];
    known = {std::max(known.run, run.id), std::max(known.last_seen, at)};
    return true;
  });
  if (names_a_scale_set(job.runner_name)) org.one_off_labels.note_lasting(asked);
  org.one_off_labels.note_use(asked, run.id, at);
  if (job.completed && job.started) org.one_off_labels.note_end(asked, job.runner_name);
  return org.one_off_labels.starred(asked);
}

void note_labels_of_runner(Fleet& fleet, const std::string& scope, const Runner& runner, const Job& job) {
  OneOffLabels& known = fleet.orgs.at(owner_of(scope)).one_off_labels;
  const Labels labels =
      starred(runner.labels, [&](Id number, const std::string& /*pattern*/) { return number == job.run; });
  known.note_use(labels, job.run, job.seen_at);
  known.note_end(labels, runner.name);
}

OfferedLabels without_run(const Fleet& fleet, const std::string& scope, const Labels& offered) {
  OfferedLabels result;
  result.labels = starred(offered, [&](Id number, const std::string& pattern) {
    const bool is_a_run = fleet.runs.contains(number) || std::ranges::any_of(fleet.orgs, [&](const auto& org) {
                            // Ids grow slowly, which tells one from an account's number in a label of the same form.
                            const RunLabel* known = find_in(org.second.run_labels, pattern);
                            return known && std::abs(number - known->run) < known->run / 10;
                          });
    if (is_a_run) result.run = number;
    return is_a_run;
  });
  const OneOffLabels& one_off = fleet.orgs.at(owner_of(scope)).one_off_labels;
  if (!one_off.has_any()) return result;
  Labels labels = one_off.starred(result.labels);
  if (result.run == 0 && labels != result.labels) result.run = one_off.run_of(result.labels.without(labels));
  result.labels = std::move(labels);
  return result;
}

bool may_hold_a_run_id(std::string_view text) {
  const auto is_digit = [](char letter, int /*unused*/) { return letter >= '0' && letter <= '9'; };
  return !std::ranges::search_n(text, fewest_digits, 0, is_digit).empty();
}

bool asks_for_own_run(const Job& job) {
  return std::ranges::any_of(job.labels.names(), [](const std::string& label) { return contains(label, "*"); });
}

bool is_made_for_another_run(const Runner& runner, const Job& job) {
  return runner.made_for_run != 0 && runner.made_for_run != job.run && asks_for_own_run(job);
}

}  // namespace runnerwatch::fleet
