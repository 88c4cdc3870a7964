#include "host/sockets.h"

#include <algorithm>
#include <cstring>
#include <span>

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "host/directory.h"

namespace runnerwatch::host {
namespace {

using Bytes = std::span<const char>;

constexpr unsigned established = 1U << 1;

// An older kernel's structures are shorter, and the rest stays zero.
template <typename Struct>
Struct start_of(Bytes bytes) {
  Struct value{};
  std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
  return value;
}

Bytes after(Bytes bytes, std::size_t length) {
  return bytes.subspan(std::min<std::size_t>(NLMSG_ALIGN(length), bytes.size()));
}

void add_connection(Traffic& traffic, Bytes attributes) {
  while (attributes.size() >= sizeof(rtattr)) {
    const auto attribute = start_of<rtattr>(attributes);
    if (attribute.rta_type == INET_DIAG_INFO) {
      const auto info = start_of<tcp_info>(
          after(attributes, sizeof attribute)
              .first(std::min<std::size_t>(attribute.rta_len, attributes.size()) - sizeof attribute));
      ++traffic.connections;
      traffic.silent_for =
          std::min({traffic.silent_for, Duration(info.tcpi_last_data_recv), Duration(info.tcpi_last_data_sent)});
      if (info.tcpi_bytes_received > 0)
        traffic.unanswered_for = std::min(traffic.unanswered_for, Duration(info.tcpi_last_data_recv));
    }
    attributes = after(attributes, std::max<std::size_t>(attribute.rta_len, sizeof attribute));
  }
}

bool add_family(Traffic& traffic, std::uint8_t family, const std::set<std::uint64_t>& sockets) {
  const Descriptor kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  struct {
    nlmsghdr header;
    inet_diag_req_v2 query;
  } request{{.nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP},
            {.sdiag_family = family,
             .sdiag_protocol = IPPROTO_TCP,
             .idiag_ext = 1U << (INET_DIAG_INFO - 1),
             .idiag_states = established}};
  if (kernel.number() < 0 || send(kernel.number(), &request, sizeof request, 0) < 0) return false;
  std::vector<char> buffer(std::size_t{64} << 10);
  while (true) {
    const ssize_t length = recv(kernel.number(), buffer.data(), buffer.size(), 0);
    if (length <= 0) return false;
    for (Bytes rest(buffer.data(), length); rest.size() >= sizeof(nlmsghdr);) {
      const auto header = start_of<nlmsghdr>(rest);
      if (header.nlmsg_type != SOCK_DIAG_BY_FAMILY) return header.nlmsg_type == NLMSG_DONE;
      const Bytes message = after(rest.first(std::min<std::size_t>(header.nlmsg_len, rest.size())), sizeof header);
      if (sockets.contains(start_of<inet_diag_msg>(message).idiag_inode))
        add_connection(traffic, after(message, sizeof(inet_diag_msg)));
      rest = after(rest, std::max<std::size_t>(header.nlmsg_len, sizeof header));
    }
  }
}

}  // namespace

std::optional<Traffic> traffic_on(const std::set<std::uint64_t>& sockets) {
  Traffic traffic;
  return add_family(traffic, AF_INET, sockets) && add_family(traffic, AF_INET6, sockets) ? std::optional(traffic)
                                                                                         : std::nullopt;
}

}  // namespace runnerwatch::host
