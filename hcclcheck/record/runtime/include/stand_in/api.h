// Every C call that the runtime may define. Only the runtime includes this header.
#pragma once

#include "../acl/acl.h"
#include "../hccl/hccl_ccu_res.h"
#include "../hccl/hccl_comm.h"
#include "../hccl/hccl_diag.h"
#include "../hccl/hccl_rank_graph.h"
#include "../hccl/hccl_res_expt.h"
#include "../hccl/hccl_sym_win.h"
#include "../hcomm/ccu/ccu_launch.h"
#include "../hcomm/ccu/ccu_res.h"
#include "../hcomm/hcomm_primitives_expt.h"
