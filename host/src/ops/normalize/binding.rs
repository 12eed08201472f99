//! What the Python package needs beyond the public API. It may change in any release.

use super::{ToFloat, plan};
use crate::error::{Result, ensure};
use crate::ops::map::Input;
use crate::resident::{AsShaped, JaggedView};
use crate::runtime::{Device, View, ViewMut};

impl Device {
    /// The gradient of a softmax's input, from its `results` and their `gradients`. It is not for the CPU.
    #[doc(hidden)]
    pub fn __softmax_gradient<T: ToFloat<Float = T>>(
        &self,
        results: JaggedView<T>,
        gradients: View<T>,
        out: ViewMut<T>,
    ) -> Result<()> {
        ensure!(!self.is_cpu(), "only a GPU has a kernel for the gradient of a softmax");
        let input = Input::new(self, results.shaped(), "the input")?;
        self.check_room(gradients.device(), gradients.len(), input.len, "the gradient")?;
        self.check_room(out.device(), out.len(), input.len, "the output")?;
        plan::gradient(&input, gradients, out)
    }
}
