// The parts of --json that every app has.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "scree/runtime/session.hpp"

namespace scree::apps {

using Json = nlohmann::ordered_json;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

// Every rank must call this.
void add_run(Json& json, const runtime::Session& session, Extent rank_grid, double seconds);

// A file's name need not be UTF-8.
inline std::string one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace scree::apps
