#pragma once

#include <Kokkos_Core.hpp>

namespace stencilcg::test {

namespace tools = Kokkos::Tools::Experimental;

/// Takes back the callbacks that are given to Kokkos Tools while it lives.
class ToolCallbacks {
 public:
  ToolCallbacks() = default;
  ToolCallbacks(const ToolCallbacks&) = delete;
  ToolCallbacks& operator=(const ToolCallbacks&) = delete;
  ~ToolCallbacks() { tools::set_callbacks(before_); }

 private:
  tools::EventSet before_ = tools::get_callbacks();
};

}  // namespace stencilcg::test
