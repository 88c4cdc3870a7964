#pragma once

#include <array>
#include <optional>
#include <string_view>

#include <boost/describe/enum.hpp>
#include <boost/describe/enum_to_string.hpp>

// For an enum that is declared with BOOST_DEFINE_ENUM_CLASS. Its enumerators are the words that users see and that are
// stored, so renaming one changes the interface.
namespace runnerwatch {

template <typename Enum>
std::string_view name_of(Enum value) {
  return boost::describe::enum_to_string(value, "");
}

template <typename Enum>
constexpr auto values_of() {
  return []<template <typename...> typename List, typename... Each>(List<Each...>) {
    return std::array{Each::value...};
  }(boost::describe::describe_enumerators<Enum>());
}

template <typename Enum>
std::optional<Enum> enum_named(std::string_view name) {
  for (const Enum value : values_of<Enum>()) {
    if (name_of(value) == name) return value;
  }
  return std::nullopt;
}

}  // namespace runnerwatch
