#include "net/commands.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <list>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"

namespace runnerwatch::net {
namespace {

using Result = Command::Result;

// A command's output goes to the log, so it is given no secret.
std::string without_login(std::string proxy) {
  const std::size_t host = proxy.rfind('@');
  const std::size_t scheme = proxy.find("://");
  const std::size_t login = scheme < host ? scheme + 3 : 0;
  return host == std::string::npos ? proxy : proxy.erase(login, host + 1 - login);
}

std::vector<std::string> harmless_environment() {
  std::vector<std::string> variables;
  for (const char* name :
       {"PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy",
        "SSL_CERT_FILE", "SSL_CERT_DIR", "GH_HOST", "STATE_DIRECTORY", "XDG_STATE_HOME"}) {
    const char* value = std::getenv(name);
    if (!value) continue;
    variables.push_back(
        fmt::format("{}={}", name, equal_ignoring_case(name, "https_proxy") ? without_login(value) : value));
  }
  return variables;
}

std::vector<char*> pointers(std::vector<std::string>& words) {
  std::vector<char*> list(words.size() + 1);
  std::ranges::transform(words, list.begin(), [](std::string& word) { return word.data(); });
  return list;
}

// Returns 0, or else the error's number.
int spawn_with_input(pid_t& pid, std::vector<std::string> words, int input) {
  posix_spawn_file_actions_t files{};
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes{};
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::vector<std::string> environment = harmless_environment();
  const int error = posix_spawnp(&pid, words.front().c_str(), &files, &attributes, pointers(words).data(),
                                 pointers(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

// The input is a file in memory, since a pipe would block if the program didn't read it.
int spawn(pid_t& pid, const Command& command) {
  const int input = memfd_create("event", MFD_CLOEXEC);
  if (input < 0) return errno;
  const bool written = pwrite(input, command.input.data(), command.input.size(), 0) == std::ssize(command.input);
  const int error = written ? spawn_with_input(pid, command.words, input) : ENOMEM;
  close(input);
  return error;
}

struct Child {
  Child(Loop& loop, Command what, std::function<void()> next)
      : command(std::move(what)), after(std::move(next)), timer(loop) {}

  // Only until it is reaped is its id sure to name its own group.
  void kill_group() const {
    if (pid > 1) killpg(pid, SIGKILL);
  }

  Result result_of(int status) const {
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0) return {};
    std::string end = WIFEXITED(status) ? fmt::format("exited with {}", WEXITSTATUS(status))
                                        : fmt::format("was ended by signal {}", WTERMSIG(status));
    if (timed_out) end = "was killed at its timeout of " + describe(command.timeout);
    return {Result::Kind::failed, fmt::format("{} {}", command.words.front(), end)};
  }

  Command command;
  std::function<void()> after;
  Timer timer;
  pid_t pid = 0;
  bool timed_out = false;
};

}  // namespace

struct Commands::State {
  explicit State(Loop& event_loop) : loop(event_loop), signals(loop.context(), SIGCHLD) {}

  void await_ends() {
    signals.async_wait([this](boost::system::error_code error, int) {
      if (error) return;
      await_ends();
      reap();
    });
  }

  void reap() {
    for (const std::shared_ptr<Child>& child : std::list(children)) {
      int status = 0;
      if (waitpid(child->pid, &status, WNOHANG) != child->pid) continue;
      child->pid = 0;
      children.remove(child);
      child->command.done(child->result_of(status), loop.now());
      child->after();
    }
  }

  Loop& loop;
  boost::asio::signal_set signals;
  std::list<std::shared_ptr<Child>> children;
};

Commands::Commands(Loop& loop) : state_(std::make_unique<State>(loop)) { state_->await_ends(); }

Commands::~Commands() {
  for (const auto& child : state_->children) child->kill_group();
}

void Commands::run(Command command, std::function<void()> after) {
  Loop& loop = state_->loop;
  const auto child = std::make_shared<Child>(loop, std::move(command), std::move(after));
  if (const int error = spawn(child->pid, child->command); error != 0) {
    const bool may_pass = error == EAGAIN || error == ENOMEM || error == EMFILE || error == ENFILE || error == ETXTBSY;
    Result result{may_pass ? Result::Kind::failed : Result::Kind::not_started,
                  fmt::format("can't start {}: {}", child->command.words.front(), std::strerror(error))};
    boost::asio::post(loop.context(), [&loop, child, result = std::move(result)] {
      child->command.done(result, loop.now());
      child->after();
    });
    return;
  }
  state_->children.push_back(child);
  child->timer.after(child->command.timeout, [running = std::weak_ptr(child)] {
    if (const auto overdue = running.lock()) {
      overdue->timed_out = true;
      overdue->kill_group();
    }
  });
}

}  // namespace runnerwatch::net
