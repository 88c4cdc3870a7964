#pragma once

#include "e2e/rig.h"

namespace runnerwatch::test {

// A server of plain HTTP behind a certificate for this name. One that verifies takes only that same certificate.
struct Tls {
  Tls(const Rig& rig, const std::string& name) : Tls(rig, name, rig.github_url, false) {}

  Tls(const Rig& rig, const std::string& name, const std::string& url, bool verifies) {
    const std::string pem = rig.folder / "cert.pem";
    const std::string key = rig.folder / "key.pem";
    REQUIRE(Process({"openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", pem, "-subj",
                     "/CN=ghes", "-addext", "subjectAltName=" + name})
                .wait()
                .code == 0);
    server.emplace(Names{"socat", "-d", "-d",
                         fmt::format("OPENSSL-LISTEN:{0},bind=127.0.0.1,fork,verify={1:d},cert={2},cafile={2},key={3}",
                                     port, verifies, pem, key),
                         "TCP:" + http::parse_url(url)->origin.address.text()});
    REQUIRE(eventually([&] { return contains(server->err(), "listening on"); }));
  }

  std::string port = http::parse_address(free_address())->port;
  std::optional<Process> server;
};

}  // namespace runnerwatch::test
