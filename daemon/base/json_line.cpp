#include "base/json_line.h"

#include <boost/json/serialize.hpp>
#include <boost/locale/encoding_utf.hpp>

#include "base/text.h"

namespace runnerwatch {

// JSON leaves some controls as they are, and `printable` escapes them in JSON's own way. Broken bytes have no such way,
// and are dropped.
std::string json_line(const boost::json::object& document) {
  return printable(boost::locale::conv::utf_to_utf<char>(boost::json::serialize(document))) + "\n";
}

}  // namespace runnerwatch
