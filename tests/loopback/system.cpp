#include "loopback/system.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include <arpa/inet.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "net/client.h"

namespace runnerwatch::test {
namespace {

void require(bool succeeded, const std::string& what) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), what);
}

std::vector<char*> pointers(std::vector<std::string>& words) {
  std::vector<char*> list;
  list.reserve(words.size() + 1);
  for (std::string& word : words) list.push_back(word.data());
  list.push_back(nullptr);
  return list;
}

// -1 if the port is taken.
int bound_socket(int type, std::uint16_t port) {
  const int descriptor = socket(AF_INET, type | SOCK_CLOEXEC, 0);
  require(descriptor >= 0, "socket");
  const sockaddr_in place{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (bind(descriptor, reinterpret_cast<const sockaddr*>(&place), sizeof place) == 0) return descriptor;
  close(descriptor);
  return -1;
}

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path).rdbuf();
  return contents.str();
}

Folder::Folder() {
  std::string pattern = std::filesystem::temp_directory_path() / "runnerwatch-XXXXXX";
  require(mkdtemp(pattern.data()) != nullptr, "mkdtemp");
  path_ = pattern;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Folder::write(const std::string& name, const std::string& contents) const {
  std::ofstream(path_ / name) << contents;
  return path_ / name;
}

RawPort::RawPort() : socket_(bound_socket(SOCK_STREAM, 0)) {
  require(socket_ >= 0, "bind");
  sockaddr_in place{};
  socklen_t size = sizeof place;
  auto* generic = reinterpret_cast<sockaddr*>(&place);
  require(listen(socket_, 64) == 0 && getsockname(socket_, generic, &size) == 0, "listen");
  address = "127.0.0.1:" + std::to_string(ntohs(place.sin_port));
}

RawPort::~RawPort() { close(socket_); }

void RawPort::converse(const std::vector<std::string>& replies) const {
  const int connection = accept(socket_, nullptr, nullptr);
  require(connection >= 0, "accept");
  std::array<char, 65536> request{};
  for (const std::string& reply : replies) {
    if (recv(connection, request.data(), request.size(), 0) > 0)
      send(connection, reply.data(), reply.size(), MSG_NOSIGNAL);
  }
  close(connection);
}

RawClient::RawClient(const std::string& address, std::string_view bytes)
    : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  require(socket_ >= 0, "socket");
  const timeval patience{.tv_sec = 30};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const auto port = static_cast<std::uint16_t>(std::stoi(address.substr(address.find(':') + 1)));
  const sockaddr_in place{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  require(connect(socket_, reinterpret_cast<const sockaddr*>(&place), sizeof place) == 0, "connect");
  send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

RawClient::~RawClient() { close(socket_); }

std::string RawClient::receive() const {
  std::array<char, 4096> bytes{};
  const ssize_t size = recv(socket_, bytes.data(), bytes.size(), 0);
  require(size >= 0 || errno == ECONNRESET, "recv");
  return {bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

// Below the ports that the kernel hands out, since any socket may get one of those before a child listens on it.
// The UDP socket stays open, which keeps other tests off the port until this process ends.
std::string free_address() {
  for (std::uint16_t port = 20'000; port < 32'768; ++port) {
    const int claim = bound_socket(SOCK_DGRAM, port);
    if (claim < 0) continue;
    if (const int trial = bound_socket(SOCK_STREAM, port); trial >= 0) {
      close(trial);
      return "127.0.0.1:" + std::to_string(port);
    }
    close(claim);
  }
  throw std::runtime_error("no loopback port is free");
}

Process::Process(std::vector<std::string> command, std::vector<std::string> environment, const std::string& input) {
  const char* path = std::getenv("PATH");
  if (std::ranges::none_of(environment, [](const std::string& each) { return each.starts_with("PATH="); }))
    environment.push_back(std::string("PATH=") + (path ? path : "/usr/bin"));
  posix_spawn_file_actions_t files{};
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, folder_.write("in", input).c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, folder_.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, folder_.write("err", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  // A shell has its background jobs ignore SIGINT, and a child would inherit that.
  posix_spawnattr_t attributes{};
  sigset_t every_signal{};
  sigfillset(&every_signal);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &every_signal);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  errno = posix_spawnp(&pid_, command.front().c_str(), &files, &attributes, pointers(command).data(),
                       pointers(environment).data());
  require(errno == 0, "can't start " + command.front());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
}

Process::~Process() {
  if (!running()) return;
  signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::signal(int number) const {
  if (!status_) kill(pid_, number);
}

bool Process::running() {
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
  return !status_;
}

double Process::memory_mib(const std::string& field) const {
  const std::string status = read_file("/proc/" + std::to_string(pid_) + "/status");
  return std::stod(status.substr(status.find(field) + field.size())) / 1024;
}

Process::Outcome Process::wait(Duration patience) {
  if (!eventually([&] { return !running(); }, patience)) throw std::runtime_error("it didn't end in time: " + err());
  return {WIFEXITED(*status_) ? WEXITSTATUS(*status_) : 128 + WTERMSIG(*status_), read_file(folder_ / "out"), err()};
}

bool eventually(const std::function<bool()>& condition, Duration patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(50ms);
  }
  return true;
}

http::Response fetch(http::Request request, Duration patience) {
  net::Loop loop;
  net::Client client(loop, {.step_timeout = patience});
  http::Response response{0};
  client.send(std::move(request), [&](const http::Result& result) {
    if (const auto* reply = std::get_if<http::Response>(&result)) response = *reply;
    loop.stop();
  });
  loop.run();
  return response;
}

http::Response fetch_as_admin(const std::string& address, const std::string& route, const std::string& state_dir) {
  std::string token;
  std::ifstream(state_dir + "/admin-token") >> token;
  return fetch({.url = "http://" + address + route, .headers = {{"Authorization", "Bearer " + token}}});
}

}  // namespace runnerwatch::test
