#pragma once

#include "alert/incidents/incident.h"

// Findings hold facts, and this folder has all the sentences that are made of them.
namespace runnerwatch::text {

alert::WordedFinding word_finding(detect::Finding finding, const fleet::Overview& overview);
alert::WordedEnding word_ending(detect::Ending ending, const alert::WordedFinding& last,
                                const fleet::Overview& overview);

// What a story of several calls the kind: "heartbeat loss".
std::string_view trouble_of(std::string_view kind);

// A sentence for each clue.
std::vector<std::string> in_words(const detect::Clues& clues);
// Those, after what its runners' machines show.
std::vector<std::string> evidence_of(const detect::Finding& finding);

// How a queue's incident ends when its repositories have gone.
std::string out_of_reach(const detect::Finding& last);

// For a receiver of only the repositories that match these globs: with no job, clue or link of another.
alert::Incident for_team(alert::Incident incident, const std::vector<std::string>& repos);

}  // namespace runnerwatch::text
