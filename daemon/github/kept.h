#pragma once

#include <map>

#include "github/budget.h"
#include "github/fetch.h"

// What is stored of the reading, so that a restart is charged only for the lists that have changed.
namespace runnerwatch::github {

struct KeptPage {
  std::string url;
  std::string etag;
  std::optional<std::string> next;
  std::size_t size = 0;
  std::optional<std::int64_t> total_count;
  std::vector<fleet::RunReport> runs;
  std::vector<fleet::RepoReport> repos;
};

// A read's id or item, and its name.
using PageKey = std::pair<fleet::Id, std::string>;
using KeptBudgets = std::map<std::string, Budget::Memory>;  // By the credential's name.

struct Kept {
  std::map<PageKey, KeptPage> first_pages_of_runs;
  std::map<PageKey, std::vector<KeptPage>> pages_of_repos;
  KeptBudgets budgets;
};

KeptPage keep_page(const Cache::Entry& entry);
std::map<Read, Cache> caches_in(const Kept& kept);

}  // namespace runnerwatch::github
