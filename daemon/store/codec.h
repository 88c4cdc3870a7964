#pragma once

#include <boost/container_hash/hash.hpp>
#include <boost/describe.hpp>
#include <boost/mp11/algorithm.hpp>

#include "store/errors.h"
#include "store/fields.h"

// The fields of store/fields.h, to JSON and back. Times and durations are milliseconds, a map is a list of pairs, and a
// variant is its index and its value. Boost.JSON's own conversions won't do: they refuse a row that lacks a field.
namespace runnerwatch::store {

template <typename T>
concept Described = boost::describe::has_describe_members<T>::value;
template <typename T>
concept Optional = requires(T value) { value.has_value(); };
template <typename T>
concept Pair = requires(T value) { value.second; };
template <typename T>
concept Variant = requires(T value) { value.valueless_by_exception(); };
template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;

template <typename T>
using Fields = boost::describe::describe_members<T, boost::describe::mod_public | boost::describe::mod_inherited>;

template <typename T, typename Visit>
void each_field(T& value, Visit visit) {
  boost::mp11::mp_for_each<Fields<std::remove_const_t<T>>>([&](auto field) {
    if constexpr (boost::mp11::mp_contains<Flattened, std::remove_cvref_t<decltype(value.*field.pointer)>>::value) {
      each_field(value.*field.pointer, visit);
    } else {
      visit(field.name, value.*field.pointer);
    }
  });
}

// What stands for a type that wraps another.
inline std::int64_t unwrapped(Duration duration) { return duration.count(); }
inline std::int64_t unwrapped(Time time) { return time.time_since_epoch().count(); }
inline const std::vector<std::string>& unwrapped(const fleet::Labels& labels) { return labels.names(); }

template <typename T>
concept Wrapper = requires(T value) { store::unwrapped(value); };

template <typename T>
boost::json::value encode(const T& value) {
  if constexpr (Scalar<T>) {
    return boost::json::value(value);
  } else if constexpr (Wrapper<T>) {
    return encode(unwrapped(value));
  } else if constexpr (std::is_enum_v<T>) {
    return boost::describe::enum_to_string(value, "");
  } else if constexpr (Optional<T>) {
    return value ? encode(*value) : boost::json::value();
  } else if constexpr (Pair<T>) {
    return boost::json::array{encode(value.first), encode(value.second)};
  } else if constexpr (Variant<T>) {
    return boost::json::array{value.index(), std::visit([](const auto& held) { return encode(held); }, value)};
  } else if constexpr (Described<T>) {
    boost::json::object object(boost::mp11::mp_size<Fields<T>>::value);
    each_field(value, [&](const char* name, const auto& field) { object.emplace(name, encode(field)); });
    return object;
  } else {
    boost::json::array list;
    for (const auto& item : value) list.push_back(encode(item));
    return list;
  }
}

template <typename T>
T decoded(const boost::json::value& stored);

template <typename T>
void decode_list(const boost::json::array& stored, T& list) {
  if constexpr (requires { list.reserve(0); }) list.reserve(stored.size());
  std::size_t index = 0;
  for (const boost::json::value& item : stored) {
    if constexpr (requires { typename T::mapped_type; }) {
      list.insert(decoded<std::pair<typename T::key_type, typename T::mapped_type>>(item));
    } else if constexpr (requires { list.clear(); }) {
      list.insert(list.end(), decoded<typename T::value_type>(item));
    } else {
      list.at(index++) = decoded<typename T::value_type>(item);
    }
  }
}

// Throws what Boost.JSON throws, or Damage, if the value is of another shape.
template <typename T>
T decoded(const boost::json::value& stored) {
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    value = stored.as_string();
  } else if constexpr (std::is_same_v<T, bool>) {
    value = stored.as_bool();
  } else if constexpr (Scalar<T>) {
    value = stored.to_number<T>();
  } else if constexpr (std::is_same_v<T, fleet::Labels>) {
    value = T(decoded<std::vector<std::string>>(stored));
  } else if constexpr (Wrapper<T>) {
    value = T(Duration(decoded<std::int64_t>(stored)));
  } else if constexpr (std::is_enum_v<T>) {
    if (!boost::describe::enum_from_string(stored.as_string().c_str(), value)) throw Damage("an unknown word");
  } else if constexpr (Optional<T>) {
    if (!stored.is_null()) value = decoded<typename T::value_type>(stored);
  } else if constexpr (Pair<T>) {
    value = {decoded<typename T::first_type>(stored.at(0)), decoded<typename T::second_type>(stored.at(1))};
  } else if constexpr (Variant<T>) {
    const auto index = decoded<std::size_t>(stored.at(0));
    if (index >= std::variant_size_v<T>) throw Damage("an unknown sort of value");
    boost::mp11::mp_with_index<std::variant_size_v<T>>(
        index, [&](auto place) { value = decoded<std::variant_alternative_t<place, T>>(stored.at(1)); });
  } else if constexpr (Described<T>) {
    each_field(value, [&]<typename Field>(const char* name, Field& field) {
      if (const boost::json::value* found = stored.as_object().if_contains(name)) field = decoded<Field>(*found);
    });
  } else {
    decode_list(stored.as_array(), value);
  }
  return value;
}

// Changes when the stored form does, at a fraction of the cost of encoding.
template <typename T>
void add_to_fingerprint(std::size_t& fingerprint, const T& value) {
  if constexpr (Scalar<T> || std::is_enum_v<T>) {
    boost::hash_combine(fingerprint, std::hash<T>()(value));
  } else if constexpr (Wrapper<T>) {
    add_to_fingerprint(fingerprint, unwrapped(value));
  } else if constexpr (Optional<T>) {
    add_to_fingerprint(fingerprint, value.has_value());
    if (value) add_to_fingerprint(fingerprint, *value);
  } else if constexpr (Pair<T>) {
    add_to_fingerprint(fingerprint, value.first);
    add_to_fingerprint(fingerprint, value.second);
  } else if constexpr (Variant<T>) {
    add_to_fingerprint(fingerprint, value.index());
    std::visit([&](const auto& held) { add_to_fingerprint(fingerprint, held); }, value);
  } else if constexpr (Described<T>) {
    each_field(value, [&](const char*, const auto& field) { add_to_fingerprint(fingerprint, field); });
  } else {
    add_to_fingerprint(fingerprint, value.size());
    for (const auto& item : value) add_to_fingerprint(fingerprint, item);
  }
}

}  // namespace runnerwatch::store
