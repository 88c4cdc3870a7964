#include "github/api/fields.h"

#include <fmt/format.h>

#include "base/text.h"
#include "github/api/decode.h"

namespace runnerwatch::github {

namespace json = boost::json;

namespace {

std::string kept(const json::value& text) { return shorten(text.get_string(), 16384); }

}  // namespace

Fields::Fields(const json::value& value) : object_(value.if_object()) {
  if (!object_) throw DecodeError(fmt::format("expected an object, found {}", json::to_string(value.kind()).data()));
}

const json::value* Fields::find(std::string_view key, json::kind kind) const {
  const json::value* value = object_->if_contains(key);
  if (!value || value->is_null()) return nullptr;
  if (value->kind() != kind) {
    throw DecodeError(fmt::format("\"{}\" is of type {}, not {}", key, json::to_string(value->kind()).data(),
                                  json::to_string(kind).data()));
  }
  return value;
}

const json::value& Fields::require(std::string_view key, json::kind kind) const {
  const json::value* value = find(key, kind);
  if (!value) throw DecodeError(fmt::format("\"{}\" is missing", key));
  return *value;
}

std::int64_t Fields::number(std::string_view key) const { return require(key, json::kind::int64).get_int64(); }

std::optional<std::int64_t> Fields::optional_number(std::string_view key) const {
  const json::value* value = find(key, json::kind::int64);
  return value ? std::optional(value->get_int64()) : std::nullopt;
}

std::string Fields::text(std::string_view key) const { return kept(require(key, json::kind::string)); }

std::string Fields::optional_text(std::string_view key) const {
  const json::value* value = find(key, json::kind::string);
  return value ? kept(*value) : "";
}

bool Fields::flag(std::string_view key) const { return require(key, json::kind::bool_).get_bool(); }

std::optional<bool> Fields::optional_flag(std::string_view key) const {
  const json::value* value = find(key, json::kind::bool_);
  return value ? std::optional(value->get_bool()) : std::nullopt;
}

std::optional<Fields> Fields::optional_object(std::string_view key) const {
  const json::value* value = find(key, json::kind::object);
  return value ? std::optional(Fields(*value)) : std::nullopt;
}

std::vector<std::string> Fields::texts(std::string_view key) const {
  std::vector<std::string> all;
  for (const json::value& item : optional_list(key)) {
    if (!item.is_string()) throw DecodeError(fmt::format("\"{}\" holds something that is not a string", key));
    all.push_back(kept(item));
  }
  return all;
}

Time Fields::time(std::string_view key) const {
  const auto time = parse_iso_time(text(key));
  if (!time) throw DecodeError(fmt::format("\"{}\" is not a time", key));
  return *time;
}

std::optional<Time> Fields::optional_time(std::string_view key) const {
  return find(key, json::kind::string) ? std::optional(time(key)) : std::nullopt;
}

const json::array& Fields::list(std::string_view key) const { return require(key, json::kind::array).get_array(); }

const json::array& Fields::optional_list(std::string_view key) const {
  static const json::array none;
  const json::value* value = find(key, json::kind::array);
  return value ? value->get_array() : none;
}

}  // namespace runnerwatch::github
