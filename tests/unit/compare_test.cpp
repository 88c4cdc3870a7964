#include <random>

#include "compare/comparison.h"
#include "support/catch.h"

namespace runnerwatch::compare {
namespace {

// A pool whose runners take jobs at random, three to a change.
struct Days {
  struct Job {
    int runner = 0;
    int repo = 0;
    int kind = 0;
    Outcome outcome = Outcome::passed;
    double slowness = 1;
  };

  void play(int jobs, const std::function<void(Job&)>& spoil = [](Job&) {}) {
    for (int n = 0; n < jobs; ++n, ++id) {
      if (id % 3 == 0) repo = static_cast<int>(random() % 4);
      Job job{static_cast<int>(random() % runners), repo, static_cast<int>(id % 3)};
      if (chance(0.03)) job.outcome = chance(0.7) ? Outcome::own_error : Outcome::unexplained;
      spoil(job);
      now += 20min / runners;
      const double seconds = 300 * job.slowness * std::lognormal_distribution(0.0, 0.1)(random);
      const Traits traits{job.outcome, static_cast<std::uint32_t>(id / 3), 0, 1,
                          static_cast<std::uint32_t>(job.repo + 1)};
      results.add(3 * static_cast<KindKey>(job.repo) + job.kind, job.repo, "job",
                  {traits, 1, static_cast<RunnerKey>(job.runner), id, id / 3, now - std::llround(seconds) * 1s, now});
    }
  }

  bool chance(double share) { return std::bernoulli_distribution(share)(random); }

  // Whether or not they are over.
  std::vector<std::string> shown() const {
    std::vector<std::string> names;
    const Comparison comparison = compare(results, now);
    const auto add = [&](const std::string& whose, const Faults& faults) {
      if (faults.failing && faults.failing->is_shown) names.push_back(whose + " fails");
      if (faults.slow && faults.slow->is_shown) names.push_back(whose + " is slow");
    };
    for (const auto& [key, faults] : comparison.runners) add(std::to_string(key), faults);
    for (const auto& [_, faults] : comparison.pools) add("pool", faults);
    return names;
  }

  unsigned runners = 8;
  std::mt19937 random{static_cast<unsigned>(GENERATE(1, 2, 3))};
  Results results;
  Time now = Time() + 20'000 * one_day;
  std::int64_t id = 0;
  int repo = 0;
};

using Shown = std::vector<std::string>;

}  // namespace

TEST_CASE_METHOD(Days, "ten thousand sound runners show no fault") {
  runners = 10'000;
  play(100'000);
  CHECK(shown().empty());
}

TEST_CASE_METHOD(Days, "an older machine, a flaky job, a broken main branch and a slower repository are no faults") {
  const auto usual = [&](Job& job) {
    job.slowness = job.runner < 2 ? 1.7 : 1;
    if (job.kind == 2 && chance(0.25)) job.outcome = Outcome::unexplained;
  };
  play(1500, usual);
  play(1000, [&](Job& job) {
    usual(job);
    if (job.repo == 0) job.outcome = Outcome::unexplained;
    if (job.repo == 1) job.slowness *= 2;
  });
  CHECK(shown().empty());
}

TEST_CASE_METHOD(Days, "a runner that crashes in a third of its jobs stands out, though its peers fail some too") {
  play(1000);
  play(600, [&](Job& job) {
    if (job.runner == 3 && chance(1.0 / 3)) job.outcome = Outcome::unexplained;
  });
  CHECK(shown() == Shown{"3 fails"});
}

TEST_CASE_METHOD(Days, "two runners that fail the same job don't vouch for each other") {
  play(500);
  play(1500, [&](Job& job) {
    if (job.runner < 2 && job.repo == 0 && job.kind == 0) job.outcome = Outcome::own_error;
  });
  CHECK(shown() == Shown{"0 fails", "1 fails"});
}

TEST_CASE_METHOD(Days, "two runners that fail everything are not their pool") {
  runners = GENERATE(3, 4, 6);
  play(300);
  play(100, [&](Job& job) {
    if (job.runner < 2) job.outcome = Outcome::unexplained;
  });
  CHECK(shown() == Shown{"0 fails", "1 fails"});
}

TEST_CASE_METHOD(Days, "a pool that stays slow for days has not recovered") {
  runners = 2;
  play(200);
  play(500, [&](Job& job) { job.slowness = 1.6; });
  CHECK(shown() == Shown{"pool is slow"});
  CHECK(compare(results, now).pools.at(1).slow->goes_on());
}

TEST_CASE_METHOD(Days, "a pool that fails every job is no runner's fault") {
  play(1000);
  const Outcome outcome = GENERATE(Outcome::machine, Outcome::unexplained, Outcome::unread);
  play(60, [&](Job& job) { job.outcome = outcome; });
  CHECK(shown() == Shown{"pool fails"});
}

TEST_CASE("a few long jobs make a runner slow only if its peers seldom take as long") {
  const bool peers_vary = GENERATE(false, true);
  Results results;
  Time now = Time() + 20'000 * one_day;
  std::int64_t id = 0;
  const auto pass = [&](RunnerKey runner, Duration length) {
    now += 10min;
    ++id;
    results.add(1, 1, "job", {{Outcome::passed, static_cast<std::uint32_t>(id)}, 1, runner, id, id, now - length, now});
  };
  for (RunnerKey peer = 1; peer <= 28; ++peer) pass(1 + peer % 7, peers_vary && peer <= 7 ? 9min : 3min);
  for (RunnerKey n = 0; n < 7; ++n) {
    pass(0, n < 2 ? 3min : 8min);
    pass(1 + n, 3min);
  }
  const auto slow = compare(results, now).runners[0].slow;
  CHECK((slow && slow->is_shown) == !peers_vary);
}

TEST_CASE("a busy kind of job gives up its oldest results before a rare one does") {
  Results results;
  const Time now = Time() + 20'000 * one_day;
  for (int n = 0; n < 110; ++n) {
    Result result{.id = n};
    result.ended = now - (200 - n) * 1h / 2;
    results.add(n < 10 ? 1 : 2, 1, "job", result);
  }
  results.trim(now, 50);
  CHECK(results.kinds().at(1).results.size() == 10);
  CHECK(results.kinds().at(2).results.front().id == 70);
  results.trim(now + Results::kept_for, 50);
  CHECK(results.size() == 0);
}

}  // namespace runnerwatch::compare
