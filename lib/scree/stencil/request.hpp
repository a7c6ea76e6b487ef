// What a run refuses before it starts.
#pragma once

#include "scree/stencil/run.hpp"

namespace scree::stencil::detail {

// Throws InputError on every rank.
void check_request(const runtime::Session& session, const FieldList& fields, const Form& form,
                   const Request& request);

}  // namespace scree::stencil::detail
