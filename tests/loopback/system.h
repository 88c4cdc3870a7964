#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "http/message.h"

// Folders, sockets and child processes that clean up after themselves.
namespace runnerwatch::test {

std::string read_file(const std::filesystem::path& path);

class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  std::string operator/(const std::string& name) const { return path_ / name; }
  // Returns the file's path.
  std::string write(const std::string& name, const std::string& contents) const;

 private:
  std::filesystem::path path_;
};

// A loopback port that completes connections and then does only what the test does by hand.
class RawPort {
 public:
  RawPort();
  RawPort(const RawPort&) = delete;
  RawPort& operator=(const RawPort&) = delete;
  ~RawPort();

  // Takes one connection, answers each request on it with the next of these, and closes it.
  void converse(const std::vector<std::string>& replies) const;
  int descriptor() const { return socket_; }

  std::string address;  // "127.0.0.1:PORT"

 private:
  int socket_;
};

// A connection to a loopback port that sends these bytes, and then stays as it is.
class RawClient {
 public:
  RawClient(const std::string& address, std::string_view bytes);
  RawClient(const RawClient&) = delete;
  RawClient& operator=(const RawClient&) = delete;
  ~RawClient();

  // What comes next; empty once the server has closed it. Throws after 30 s of silence.
  std::string receive() const;

 private:
  int socket_;
};

std::string free_address();

class Process {
 public:
  struct Outcome {
    int code = 0;  // 128 and the signal, if one ended it.
    std::string out;
    std::string err;
  };

  // The child gets these "NAME=value" variables, PATH unless that is among them, and no others.
  explicit Process(std::vector<std::string> command, std::vector<std::string> environment = {},
                   const std::string& input = "");
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void signal(int number) const;
  pid_t id() const { return pid_; }
  bool running();
  // Such as "VmRSS:", from /proc.
  double memory_mib(const std::string& field) const;
  // Throws if it hasn't ended by then.
  Outcome wait(Duration patience = 90s);
  std::string err() const { return read_file(folder_ / "err"); }

 private:
  Folder folder_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

// Whether the condition came true in time.
bool eventually(const std::function<bool()>& condition, Duration patience = 30s);

// Status 0 if no reply came.
http::Response fetch(http::Request request, Duration patience = 15s);
// From the daemon at this address, with the token in its state directory.
http::Response fetch_as_admin(const std::string& address, const std::string& route, const std::string& state_dir);

}  // namespace runnerwatch::test
