#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>

#include "core/monitor.h"

// What is stored of each type. These names are the stored format: a field may be added, and one that a row lacks keeps
// its default, but renaming one takes a migration. What every reading changes is left out, to spare the disk.

namespace runnerwatch {
BOOST_DESCRIBE_STRUCT(ScopedName, (), (scope, name))
}  // namespace runnerwatch

namespace runnerwatch::baseline {
BOOST_DESCRIBE_STRUCT(Slot, (), (running, started))
BOOST_DESCRIBE_STRUCT(HourOfWaits, (), (jobs, overdue, longest, longest_from))
BOOST_DESCRIBE_STRUCT(Request, (), (queue, offset, wait, length, waited_in_a_fault))
BOOST_DESCRIBE_STRUCT(Lengths, (), (passes, longest, longest_failure))
BOOST_DESCRIBE_STRUCT(Results, (), (weeks, last_seen))
}  // namespace runnerwatch::baseline

namespace runnerwatch::judge {
BOOST_DESCRIBE_STRUCT(FailedStep, (), (name, started, ended, position))
BOOST_DESCRIBE_STRUCT(Annotation, (), ())
BOOST_DESCRIBE_ENUM(Reading::State, unread, awaited, chosen, read, borrowed, missing)
BOOST_DESCRIBE_ENUM(Reading::Weight, operators, sign, hint, nothing)
BOOST_DESCRIBE_STRUCT(Reading, (), (state, weight, place, cause, shows_an_exit, shows_a_loss, shows_an_end, own_error))
BOOST_DESCRIBE_STRUCT(Clues, (), (annotations, log, wants_log, likeness))
}  // namespace runnerwatch::judge

namespace runnerwatch::fleet {
BOOST_DESCRIBE_ENUM(JobStatus, held, queued, running, completed)
BOOST_DESCRIBE_ENUM(System, unknown, gnu_linux, macos, windows)
BOOST_DESCRIBE_STRUCT(Version, (), (major, minor, patch))
BOOST_DESCRIBE_STRUCT(Health, (), (last_success))
BOOST_DESCRIBE_STRUCT(LossWindow, (), (from, likeliest, to))
BOOST_DESCRIBE_ENUM(HostSign::Kind, silent, no_longer_scraped, process_killed, booted, clock_is_off, disk_is_full,
                    service_is_stopped, reported, node_is_lost, node_is_full, pod_evicted, container_killed, as_stored)
BOOST_DESCRIBE_STRUCT(HostSign, (), (kind, machine, subject, at, skew, no_other_answers, node_was_full))
BOOST_DESCRIBE_STRUCT(HostEvidence, (), (window, cause, sign, node))
BOOST_DESCRIBE_STRUCT(Service, (), (newcomer, seen_idle, busy_spells, first_job, stayed, counted, reused))
BOOST_DESCRIBE_STRUCT(Turnover, (),
                      (arrivals, single_uses, has_fresh_arrival, name_stem, shortest_name, longest_name, pool,
                       last_seen))
BOOST_DESCRIBE_STRUCT(Peak, (), (online, reached_at, holds, returns))
BOOST_DESCRIBE_STRUCT(RunLabel, (), (run, last_seen))
BOOST_DESCRIBE_STRUCT(Presence, (),
                      (ever_online, offline_since, offline_for, off_duty, back_from_loss_at, away_before_work,
                       last_online, returned_at))
BOOST_DESCRIBE_STRUCT(Flapping, (), (drops))
BOOST_DESCRIBE_STRUCT(Work, (), (last_work, last_job_end, last_success))
BOOST_DESCRIBE_STRUCT(Shortage, (), (short_since, short_for))
BOOST_DESCRIBE_STRUCT(RunnerReport, (),
                      (id, name, labels, online, busy, flagged_ephemeral, flagged_static, version, group, system,
                       unknown_status))
BOOST_DESCRIBE_STRUCT(Runner, (RunnerReport),
                      (pool, first_seen, learnt_version, version_learnt_at, version_changed_at, presence, flapping,
                       work, service))
BOOST_DESCRIBE_STRUCT(OutOfService, (), (reason, by, story, since, until, returned_at, offered, list))
BOOST_DESCRIBE_STRUCT(Leaver, (), (id, pool, offered, offline_for, last_seen))
BOOST_DESCRIBE_STRUCT(RunnerList, (), (gives_versions, server, turnovers, leavers))
BOOST_DESCRIBE_STRUCT(OneOffLabels::Form, (), (parts, shortest, longest, labels, is_made_up, last_seen))
BOOST_DESCRIBE_STRUCT(OneOffLabels, (), (forms, lasting))
BOOST_DESCRIBE_STRUCT(Org, (), (hosted_labels, hosted_labels_seen, run_labels, covered_jobs, one_off_labels))
BOOST_DESCRIBE_STRUCT(ScaleSet, (), (labels, named_by_jobs, last_seen))
BOOST_DESCRIBE_STRUCT(Pool, (),
                      (offers, ephemeral, has_scale_set, last_seen, shortage, inferred, peak, image_version,
                       image_seen_at, title, names_as_labels, former_names))
BOOST_DESCRIBE_STRUCT(JobReport, (),
                      (id, run, check_run, attempt, workflow, name, url, status, conclusion, labels, created, started,
                       completed, last_step, runner_name, runner_group, runner_id, stands_for, failed_step))
BOOST_DESCRIBE_STRUCT(Job, (JobReport),
                      (seen_at, queued_at, was_held, hosted, copy, overtaken_by, passed_over, pool, runner_listed,
                       runner_ephemeral, runner_missing_since, runner_version, awaits_diagnosis, cause, diagnosed_at,
                       runner_listed_as_lost, runner_lost, held_by_matrix))
BOOST_DESCRIBE_ENUM(GroupReport::Repos, all, selected, private_only)
BOOST_DESCRIBE_STRUCT(GroupReport, (), (id, name, visibility, allows_public, only_workflows))
BOOST_DESCRIBE_STRUCT(RepoReport, (), (id, name, can_run_jobs, default_branch))
BOOST_DESCRIBE_STRUCT(RunReport, (),
                      (id, attempt, status, created, updated, conclusion, repo_is_private, workflow_path, refs,
                       called_workflows, commit, workflow, branch, from_fork, workflow_name, is_proposed, base,
                       workflow_file, is_dispatched, pull))
BOOST_DESCRIBE_STRUCT(Run, (RunReport), (repo, github_updated, first_seen, changed_at, health, jobs, heard_of, clues))
BOOST_DESCRIBE_STRUCT(Workflow, (), (file, hosted_runs, unread_runs, last_seen))
BOOST_DESCRIBE_STRUCT(Webhooks, (), (since, last))
BOOST_DESCRIBE_STRUCT(Unfilled, (), (from, to, unread_runs, oldest_run, history_from, without_breaks_from))
BOOST_DESCRIBE_STRUCT(Repo, (),
                      (id, name, scope, org_list, own_list, search_before, last_change, github_id, github_name,
                       looked_at, webhooks, unfilled, default_branch, workflows))
BOOST_DESCRIBE_STRUCT(QueueHistory::Start, (), (at, seen_at))
BOOST_DESCRIBE_STRUCT(QueueHistory, (),
                      (last_seen, starts, unlisted_runner, unlisted_seen_at_work, listed_starts_since, unlisted_names,
                       unlisted_ones_last, fault_from, fault_to))
BOOST_DESCRIBE_STRUCT(ConcurrencyReport, (), (group, run, run_name, job_name, holds_it))
BOOST_DESCRIBE_STRUCT(CutoffReport, (), (last_job, last_registration))
BOOST_DESCRIBE_STRUCT(Versions, (), (latest, latest_since, cutoffs))
}  // namespace runnerwatch::fleet

namespace runnerwatch::github {
BOOST_DESCRIBE_STRUCT(Budget::Window, (), (limit, remaining, reset_stamp, reset, own))
BOOST_DESCRIBE_STRUCT(Budget::Memory, (),
                      (credential, window, credits, credited_at, paused_until, limits_in_a_row, charged, behind_by))
BOOST_DESCRIBE_ENUM(Endpoint, runners, runner, repos, repo, runs, run, jobs, job, downloads, release, deprecation,
                    groups, group_runners, group_repos, hosted_runners, annotations, log)
BOOST_DESCRIBE_STRUCT(Read, (), (endpoint, id, item, name))
BOOST_DESCRIBE_STRUCT(Page, (), (items, total_count))
BOOST_DESCRIBE_STRUCT(Cache::Entry, (), (url, etag, next, size, page))
}  // namespace runnerwatch::github

namespace runnerwatch::detect {
BOOST_DESCRIBE_STRUCT(Key, (), (kind, scope, subject))
BOOST_DESCRIBE_STRUCT(Ending, (), (resolution))
BOOST_DESCRIBE_STRUCT(RunnerRef, (), (name, id, list, ephemeral, lost))
BOOST_DESCRIBE_STRUCT(RunnerCause, (), (runner, cause, detail, node))
BOOST_DESCRIBE_STRUCT(JobRef, (), (id, run, repo, name, url, runner, failed, is_running, repo_id))
BOOST_DESCRIBE_STRUCT(Waiting, (), (runs_on, repo, jobs, longest, overdue))
BOOST_DESCRIBE_STRUCT(NoDetails, (), ())
BOOST_DESCRIBE_STRUCT(HeartbeatLoss, (), (from_past_jobs, pool_is_down, latest_loss))
BOOST_DESCRIBE_STRUCT(TooFewRunners, (), (autoscaled))
BOOST_DESCRIBE_STRUCT(Draining, (), (since, shortest, shortest_at))
BOOST_DESCRIBE_STRUCT(Starvation, (), (waiting, may_be_a_typo, drain, is_full))
BOOST_DESCRIBE_STRUCT(OldVersion, (), (version, latest, cutoff))
BOOST_DESCRIBE_STRUCT(Expiry, (), (at))
BOOST_DESCRIBE_STRUCT(Lag, (), (late_by))
BOOST_DESCRIBE_STRUCT(Blindness, (), ())
BOOST_DESCRIBE_STRUCT(Outage, (), ())
BOOST_DESCRIBE_STRUCT(PoolFailure, (), ())
BOOST_DESCRIBE_STRUCT(Undersized, (), ())
BOOST_DESCRIBE_STRUCT(Finding, (),
                      (key, severity, pool, cause, caused_by, since, confirmed_at, runners, jobs, pools, details, onset,
                       waiting, host_causes, pool_title, owners))
}  // namespace runnerwatch::detect

namespace runnerwatch::alert {
BOOST_DESCRIBE_ENUM(Link::To, other, own_page, pools_runbook)
BOOST_DESCRIBE_STRUCT(Link, (), (title, url, repo, to))
BOOST_DESCRIBE_STRUCT(WordedFinding, (detect::Finding), (title, summary, impact, evidence, advice, links))
BOOST_DESCRIBE_STRUCT(WordedEnding, (detect::Ending), (outcome))
BOOST_DESCRIBE_STRUCT(Gravity, (), (severity, runners, pool_is_down))
BOOST_DESCRIBE_STRUCT(Acknowledgement, (), (by, at, gravity))
BOOST_DESCRIBE_STRUCT(ActionsTaken, (), (text, rerun_jobs))
BOOST_DESCRIBE_STRUCT(Incident, (),
                      (id, finding, caused_by, opened_at, clear_since, silenced, ending, resolved_at, story,
                       left_a_story_at, earlier_jobs, ended_unseen, actions, acknowledged))
BOOST_DESCRIBE_STRUCT(Record, (Incident), (worst, seen_at, earlier_runners))
BOOST_DESCRIBE_STRUCT(NewsInWords, (), (text, is_of_its_cause))
BOOST_DESCRIBE_STRUCT(StoryNotes, (),
                      (id, lead, incidents, key, news, reach, details, cost, lost_jobs, stories_with_losses, repos,
                       is_late, is_absorbed))
BOOST_DESCRIBE_STRUCT(Delivery, (), (id, event, incident, severity_rose, story))
BOOST_DESCRIBE_STRUCT(Reach, (), (pools, queues, runners, waiting, interrupted, repos, longest_wait))
BOOST_DESCRIBE_STRUCT(Totals, (),
                      (since, ended, severity, kind, size, title, summary, peak, failed_jobs, cut_off_jobs,
                       stories_with_losses, more_failed, endings, causes_ended, ending))
BOOST_DESCRIBE_STRUCT(Snapshot::Cause, (), (kind, sort, deadline, is_symptom))
BOOST_DESCRIBE_STRUCT(Snapshot::HitPool, (), (incident, is_dead))
BOOST_DESCRIBE_STRUCT(Snapshot, (),
                      (severity, eased_to, reach, causes, machine_causes, hit_pools, dead_pool, lead, runners,
                       has_spread))
BOOST_DESCRIBE_STRUCT(Thread, (), (story, key, members, silenced, told, totals, shown))
BOOST_DESCRIBE_STRUCT(LastMessage, (),
                      (at, messages, severity, cause, latest_version, deadline, runners, host_causes, largest, owed,
                       thread, reminders))
BOOST_DESCRIBE_STRUCT(Silence, (),
                      (id, reason, starts, ends, incident, story, kind, scope, pool, runner, severity, runners_named,
                       pool_was_down, by))
}  // namespace runnerwatch::alert

namespace runnerwatch::notify {
BOOST_DESCRIBE_STRUCT(Backlog::Entry, (), (delivery, attempted))
BOOST_DESCRIBE_STRUCT(Backlog, (), (unheard, refused, destination, summarised_at))
}  // namespace runnerwatch::notify

namespace runnerwatch::actions {
BOOST_DESCRIBE_STRUCT(Action, (),
                      (kind, target, by, reason, place, subject, repo, story, until, attempt, only_job, pool, jobs,
                       undecided_jobs, passed, id, at, outcome, detail, is_over, tries, not_before))
BOOST_DESCRIBE_STRUCT(LostJob, (), (id, name, cause, labels, pool))
BOOST_DESCRIBE_STRUCT(LostRun, (),
                      (repo, attempt, since, jobs, is_judged, has_other_failures, is_for_a_person, objection, story,
                       action, waits_for))
BOOST_DESCRIBE_ENUM(JobNote::Rerun, none, planned, under_way, passed)
BOOST_DESCRIBE_STRUCT(JobNote, (), (id, workflow, name, url, cause, blame, is_sure, waits, rerun))
BOOST_DESCRIBE_STRUCT(PullRequest, (), (commit, newest_run, notes, changed_at, asked_at, has_news, comment))
BOOST_DESCRIBE_STRUCT(DrainChanges, (), (own_group, group, labels, made_at))
}  // namespace runnerwatch::actions

namespace runnerwatch::store {
// A field of one of these types is stored as that type's own fields, among its owner's.
using Flattened = std::tuple<fleet::Presence, fleet::Flapping, fleet::Work, fleet::Shortage, alert::Snapshot>;
}  // namespace runnerwatch::store
