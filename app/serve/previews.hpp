#pragma once

// What the editor shows of a case's inputs. Each reads only the keys that it needs, so it works while others are
// still wrong. `about` has the case's `path` and `text`; web/workbench/types.d.ts describes the answers.

#include "vivace/core/json.hpp"
#include "vivace/engine/context/context.hpp"

namespace vivace::app::serve {

/// The surface of each region of a cardiac case's mesh.
Json preview_mesh(const Json& about, const Context& context);

/// The labeled part of the NIfTI image `file`.
Json preview_labels(const Json& about, const Context& context);

/// Some events of the FCS file `file` in the channels `x` and `y`, and which of them the case's gates keep.
Json preview_events(const Json& about, const Context& context);

/// The facts and figures of a whole case, after `edits`, that takes only a moment.
Json preview_outcome(const Json& about, const Context& context);

}  // namespace vivace::app::serve
