//! Linear layers and layer norms, as they lie in an image.

use serde::{Deserialize, Serialize};

use super::{Checkpoint, Config};
use crate::Error;
use crate::files::{Image, ImageWriter, Section};
use crate::kernels::{self, Columns, Quantized, Step};

#[derive(Serialize, Deserialize)]
pub(super) struct Linear {
    steps: Section<Step>,
    columns: Section<Columns>,
}

impl Linear {
    /// Joins the modules `names`, each `outputs` by `inputs`, so that one product serves them all.
    pub fn prepare(
        checkpoint: &Checkpoint,
        names: &[String],
        [outputs, inputs]: [usize; 2],
        image: &mut ImageWriter,
    ) -> Result<Self, Error> {
        let (mut weights, mut biases) = (Vec::new(), Vec::new());
        for name in names {
            let [weight, bias] = checkpoint.module(name, &[outputs, inputs])?;
            weights.extend(weight);
            biases.extend(bias);
        }
        let (steps, columns) = kernels::pack(&weights, &biases);
        Ok(Self { steps: image.push(&steps), columns: image.push(&columns) })
    }

    pub fn apply<'a>(
        &self,
        image: &Image,
        input: &Quantized,
        buffer: &'a mut kernels::Buffer,
    ) -> &'a mut [f32] {
        let columns = image.get(&self.columns);
        let output = buffer.resized(input.rows() * columns.len() * kernels::PANEL);
        kernels::multiply(input, image.get(&self.steps), columns, output);
        output
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Norm {
    gain: Section<f32>,
    bias: Section<f32>,
    epsilon: f32,
}

impl Norm {
    pub fn prepare(
        checkpoint: &Checkpoint,
        config: &Config,
        parent: &str,
        image: &mut ImageWriter,
    ) -> Result<Self, Error> {
        let module = checkpoint.module(&format!("{parent}.LayerNorm"), &[config.hidden_size])?;
        let [gain, bias] = module.map(|values| image.push(&values));
        Ok(Self { gain, bias, epsilon: config.layer_norm_eps })
    }

    /// Adds `update` to `states`, then normalises each row.
    pub fn apply(&self, image: &Image, states: &mut [f32], update: &[f32]) {
        let (gain, bias) = (image.get(&self.gain), image.get(&self.bias));
        kernels::add_and_normalize(states, update, gain, bias, self.epsilon);
    }
}
