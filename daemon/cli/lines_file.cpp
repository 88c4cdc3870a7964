#include "cli/lines_file.h"

#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <sysexits.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/terminal.h"

namespace runnerwatch::cli {

void read_lines(const std::string& name, const std::function<void(std::string_view, std::size_t)>& take) {
  constexpr std::size_t longest_line = std::size_t{16} << 20;
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(
      name == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(name.c_str(), "rb"), gzclose);
  if (!file) throw Refusal(EX_NOINPUT, fmt::format("can't read {}: {}", name, std::strerror(errno)));
  std::string line;
  std::size_t number = 1;
  const auto refuse = [&](std::string_view why) {
    return Refusal(EX_DATAERR, fmt::format("{}: line {}: {}", name, number, why));
  };
  const auto end_line = [&] {
    if (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF")) throw refuse("it is in UTF-16; save it as UTF-8");
    const std::string_view text = trim(without_byte_order_mark(line));
    if (!text.empty()) take(text, number);
    line.clear();
    ++number;
  };
  for (int letter = 0; (letter = gzgetc(file.get())) != -1;) {
    letter == '\n' ? end_line() : line.push_back(static_cast<char>(letter));
    if (line.size() > longest_line) throw refuse("it is longer than 16 MiB; write one job on each line");
  }
  int error = Z_OK;
  gzerror(file.get(), &error);
  if (error == Z_ERRNO) throw Refusal(EX_NOINPUT, fmt::format("can't read {}: {}", name, std::strerror(errno)));
  if (error != Z_OK) throw refuse("its gzip is damaged or cut short");
  end_line();
}

LinesWriter::LinesWriter(std::string name) : name_(std::move(name)) {
  std::error_code ignored;
  const auto status = std::filesystem::status(name_, ignored);
  const bool is_a_stream = name_ == "-" || (exists(status) && !is_regular_file(status));
  std::string draft = name_ + ".XXXXXX";
  // Only its owner may read it, since it names private repositories.
  const auto open_stream = [&] { return name_ == "-" ? dup(STDOUT_FILENO) : open(name_.c_str(), O_WRONLY); };
  const int descriptor = is_a_stream ? open_stream() : mkstemp(draft.data());
  if (descriptor < 0) fail();
  if (!is_a_stream) draft_ = draft;
  file_.reset(gzdopen(descriptor, name_.ends_with(".gz") ? "wb" : "wbT"));
}

LinesWriter::~LinesWriter() {
  std::error_code ignored;
  if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
}

void LinesWriter::write(std::string_view line) {
  if (gzfwrite(line.data(), 1, line.size(), file_.get()) != line.size()) fail();
}

void LinesWriter::close() {
  if (gzclose(file_.release()) != Z_OK || (!draft_.empty() && std::rename(draft_.c_str(), name_.c_str()) != 0)) fail();
  draft_.clear();
}

void LinesWriter::fail() const {
  throw Refusal(EX_CANTCREAT, fmt::format("can't write {}: {}", name_, std::strerror(errno)));
}

}  // namespace runnerwatch::cli
