#include "base/json_line.h"

#include <boost/json/serialize.hpp>

#include "base/text.h"

namespace runnerwatch {

// JSON leaves some controls as they are, and `printable` escapes them in JSON's own way.
std::string json_line(const boost::json::object& document) {
  return printable(boost::json::serialize(document), "\\ufffd") + "\n";
}

}  // namespace runnerwatch
