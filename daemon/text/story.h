#pragma once

#include "alert/stories/news.h"
#include "alert/stories/totals.h"

namespace runnerwatch::text {

std::string title_of(const alert::Story& story);
std::string summary_of(const alert::Story& story);
std::string advice_for(const alert::Story& story);
// A line for each of its incidents, or for a few of each sort.
std::vector<std::string> details_of(const alert::Story& story);
// Empty where its summary says that.
std::string reach_of(const alert::Story& story);

// "3 pools, 12 runners, 40 waiting jobs and 5 repositories"
std::string in_words(const alert::Reach& reach);
std::string in_words(const std::vector<alert::News>& news, const alert::Story& story);

alert::WordedEnding ending_of(const alert::Totals& totals, const alert::Incident& last);
alert::WordedEnding ending_as_part_of(const alert::Story& absorber);
std::string cost_of(const alert::Totals& totals);

}  // namespace runnerwatch::text
