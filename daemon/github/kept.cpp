#include "github/kept.h"

namespace runnerwatch::github {
namespace {

Cache::Entry entry_of(KeptPage page, Items items) {
  return {.url = std::move(page.url),
          .etag = std::move(page.etag),
          .next = std::move(page.next),
          .page = {std::move(items), page.total_count},
          .size = page.size};
}

}  // namespace

KeptPage keep_page(const Cache::Entry& entry) {
  KeptPage page{entry.url, entry.etag, entry.next, entry.size, entry.page.total_count};
  if (const auto* runs = std::get_if<std::vector<fleet::RunReport>>(&entry.page.items)) page.runs = *runs;
  if (const auto* repos = std::get_if<std::vector<fleet::RepoReport>>(&entry.page.items)) page.repos = *repos;
  return page;
}

std::map<Read, Cache> caches_in(const Kept& kept) {
  std::map<Read, Cache> caches;
  for (const auto& [key, page] : kept.first_pages_of_runs)
    caches[{.endpoint = Endpoint::runs, .id = key.first, .name = key.second}].pages = {entry_of(page, page.runs)};
  for (const auto& [key, pages] : kept.pages_of_repos) {
    Cache& cache = caches[{.endpoint = Endpoint::repos, .item = key.first, .name = key.second}];
    for (const KeptPage& page : pages) cache.pages.push_back(entry_of(page, page.repos));
  }
  return caches;
}

}  // namespace runnerwatch::github
