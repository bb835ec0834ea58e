#pragma once

namespace stencilcg::miniapp {

/// From now on SIGINT, SIGTERM and SIGUSR1 only request a stop. Another, over a second later,
/// ends the process. Passing the limit on file size becomes an ordinary write error.
void catch_signals();

bool stop_requested();

}  // namespace stencilcg::miniapp
