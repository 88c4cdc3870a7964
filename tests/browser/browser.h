#pragma once

#include <boost/json/value.hpp>

#include "loopback/system.h"

namespace runnerwatch::test {

// Headless Chromium, through ChromeDriver. It resolves no name, so it reaches only loopback. Each throws on an error.
class Browser {
 public:
  Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  void go(const std::string& url) const;
  // The body of a function, which may return a promise.
  boost::json::value run(const std::string& script, boost::json::array arguments = {}) const;
  // As it is rendered; empty if nothing matches.
  std::string text(const std::string& selector = "body") const;

  // The first link or button whose text has this in it.
  void click(const std::string& text) const;
  void type(const std::string& selector, const std::string& keys) const;
  // To whatever has the focus.
  void press(const std::string& key) const;

  void look_like(int width, bool dark) const;
  void set_zone(const std::string& zone) const;
  // What axe-core finds, and whether the page scrolls sideways.
  std::vector<std::string> faults_of_access() const;
  // Errors of scripts and of the content security policy, since the last call.
  std::vector<std::string> complaints() const;
  void photograph(const std::string& file) const;

  static inline const std::string enter = "\uE007";
  static inline const std::string tab = "\uE004";

 private:
  boost::json::value post(const std::string& path, const boost::json::value& body) const;
  boost::json::value devtools(const std::string& command, const boost::json::value& parameters) const;
  std::string element(const std::string& how, const std::string& what) const;

  Folder folder_;
  std::string url_ = "http://" + free_address();
  Process driver_;
};

}  // namespace runnerwatch::test
