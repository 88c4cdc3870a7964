#pragma once

#include <filesystem>
#include <stdexcept>

#include "core/options.h"
#include "net/client.h"

namespace runnerwatch::config {

// Says where, which key, and what to do: "FILE:LINE: KEY: problem; remedy".
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A flag's value is wrong.
struct FlagError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr std::string_view default_file = "/etc/runnerwatch/runnerwatch.yaml";

inline constexpr std::string_view service_state_dir = "/var/lib/runnerwatch";

// A command reads only the sections that it needs, so that the others' secrets need not be readable.
enum class Purpose { watch, replay, record, explain, ask_daemon };

// What the command line says. It overrides the file.
struct Flags {
  std::optional<std::string> file;
  std::vector<std::string> orgs;
  std::vector<std::string> repos;
  std::optional<std::string> api_url;
  std::optional<std::string> listen;
  std::optional<std::string> state_dir;
  bool dry_run = false;
  bool debug = false;
  bool without_file = false;
  Purpose purpose = Purpose::watch;
};

// A variable's value; empty if it isn't set.
using Environment = std::function<std::string(const char* name)>;

struct Config {
  std::filesystem::path file;                      // Empty if none was read.
  std::vector<std::filesystem::path> named_files;  // Secrets and certificates.
  core::Options monitor;
  bool debug = false;
  net::ClientOptions github_client;  // Each with the proxy.
  net::ClientOptions prometheus_client;
  std::optional<http::Proxy> proxy;
  std::optional<http::Address> webhook_listen;
  std::string webhook_secret;
  http::Address listen{"127.0.0.1", "10471"};
  std::vector<std::string> allowed_hosts;
  bool anyone_may_read = false;
  std::string user_header;  // Of a proxy that logs users in.
  std::string proxy_secret;
  std::vector<std::string> operators;
  std::filesystem::path admin_token_file;  // Empty for the one in `state_dir`.
  std::string admin_token;                 // For the daemon, what that holds; for a command, RUNNERWATCH_TOKEN.
  std::string user;                        // Who runs a command.
  std::filesystem::path state_dir;         // Empty if there is no default either.
  bool state_dir_is_default = false;
  Duration keep_history = 30 * one_day;
};

Config load(const Flags& flags, const Environment& environment);

}  // namespace runnerwatch::config
