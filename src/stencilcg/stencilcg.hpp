#pragma once

// All that a simulation code needs. docs/library.md describes it.

#include "stencilcg/grid/input_error.hpp"
#include "stencilcg/io/field_files.hpp"
#include "stencilcg/operators/diffusion.hpp"
#include "stencilcg/operators/stencil_from_view.hpp"
#include "stencilcg/solvers/lanczos.hpp"
#include "stencilcg/solvers/view_solver.hpp"

#ifdef STENCILCG_MPI
#include "stencilcg/mpi/communicator.hpp"
#endif
