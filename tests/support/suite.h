#pragma once

#include <map>
#include <memory>
#include <string>

#include <QObject>

namespace gw::testing {

/// By path: tests/core/graph/dim_test.cpp holds the suite "core/graph/dim".
using Suites = std::map<std::string, std::unique_ptr<QObject> (*)()>;

inline Suites& suites() {
  static Suites all;
  return all;
}

template <class Suite>
bool addSuite(std::string file) {
  file.erase(0, file.rfind("tests/") + std::size("tests"));
  file.erase(file.rfind("_test.cpp"));
  return suites()
      .emplace(file, []() -> std::unique_ptr<QObject> { return std::make_unique<Suite>(); })
      .second;
}

}  // namespace gw::testing

#define TEST_SUITE(Suite) static const bool kHas##Suite = gw::testing::addSuite<Suite>(__FILE__);
