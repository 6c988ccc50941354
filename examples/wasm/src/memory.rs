//! Which memory an operator touches.

use node_runtime::Access;

use crate::op::Op::{self, *};

/// All linear memories are one kind, since a module may import one twice.
const LINEAR: &str = "linear";

/// Adds the offset and the size of a load or a store of a number.
pub fn narrow(access: Access, op: Op) -> Access {
    let (immediate, size, access) = match op {
        I32Load { memarg } | F32Load { memarg } | I32Store { memarg } | F32Store { memarg } => {
            (memarg, 4, access)
        }
        I64Load { memarg } | F64Load { memarg } | I64Store { memarg } | F64Store { memarg } => {
            (memarg, 8, access)
        }
        I32Load8S { memarg }
        | I32Load8U { memarg }
        | I64Load8S { memarg }
        | I64Load8U { memarg }
        | I32Store8 { memarg }
        | I64Store8 { memarg } => (memarg, 1, access.converting()),
        I32Load16S { memarg }
        | I32Load16U { memarg }
        | I64Load16S { memarg }
        | I64Load16U { memarg }
        | I32Store16 { memarg }
        | I64Store16 { memarg } => (memarg, 2, access.converting()),
        I64Load32S { memarg } | I64Load32U { memarg } | I64Store32 { memarg } => {
            (memarg, 4, access.converting())
        }
        _ => return Access::anywhere().of(LINEAR),
    };
    match immediate.memory {
        0 => access.at(immediate.offset as i64, size).of(LINEAR),
        _ => Access::anywhere().of(LINEAR),
    }
}

/// For an operator that is no load or store of a number. Without one, it may touch anything.
pub fn of_other(op: Op) -> Option<Access> {
    let is_linear = matches!(
        op,
        MemoryCopy { .. } | MemoryFill { .. } | MemorySize { .. }
    );
    is_linear.then(|| Access::anywhere().of(LINEAR))
}
