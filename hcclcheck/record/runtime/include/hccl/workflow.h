// Whether operators are called one by one or from a graph. Only the first is recorded.
#pragma once

enum class HcclWorkflowMode {
    HCCL_WORKFLOW_MODE_OPS_KERNEL_INFO_LIB = 0,
    HCCL_WORKFLOW_MODE_OP_BASE,
    HCCL_WORKFLOW_MODE_RESERVED = 255,
};

inline HcclWorkflowMode GetWorkflowMode() { return HcclWorkflowMode::HCCL_WORKFLOW_MODE_OP_BASE; }
