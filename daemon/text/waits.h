#pragma once

#include "detect/queue_cause.h"

// Why a job gets no runner.
namespace runnerwatch::text {

// Ends the sentence "jobs have waited for gpu: ".
std::string in_words(const detect::WaitReason& reason);
std::string advice_on(const detect::WaitReason& reason, const detect::Machines& machines);

}  // namespace runnerwatch::text
