//! One encoder layer: self-attention, then a feed-forward network.

use serde::{Deserialize, Serialize};

use super::weights::{Linear, Norm};
use super::{Checkpoint, Config};
use crate::Error;
use crate::files::{Image, ImageWriter};
use crate::kernels::{self, Buffer, Quantized};
use crate::tokenizer::Tokens;

#[derive(Serialize, Deserialize)]
pub(super) struct Layer {
    width: usize,
    inner_width: usize,
    heads: usize,
    query_key_value: Linear,
    attention_output: Linear,
    attention_norm: Norm,
    expand: Linear,
    contract: Linear,
    output_norm: Norm,
}

/// Working memory that one thread reuses for every layer.
#[derive(Default)]
pub(super) struct Scratch {
    quantized: Quantized,
    product: Buffer,
    context: Buffer,
    scores: Buffer,
}

impl Layer {
    pub fn prepare(
        checkpoint: &Checkpoint,
        config: &Config,
        number: usize,
        image: &mut ImageWriter,
    ) -> Result<Self, Error> {
        let (width, inner_width) = (config.hidden_size, config.intermediate_size);
        let name = |module: &str| format!("encoder.layer.{number}.{module}");
        let mut linear = |modules: &[&str], shape| {
            let names: Vec<_> = modules.iter().copied().map(name).collect();
            Linear::prepare(checkpoint, &names, shape, image)
        };
        let attention = ["attention.self.query", "attention.self.key", "attention.self.value"];
        Ok(Self {
            width,
            inner_width,
            heads: config.num_attention_heads,
            query_key_value: linear(&attention, [width, width])?,
            attention_output: linear(&["attention.output.dense"], [width, width])?,
            expand: linear(&["intermediate.dense"], [inner_width, width])?,
            contract: linear(&["output.dense"], [width, inner_width])?,
            attention_norm: Norm::prepare(checkpoint, config, &name("attention.output"), image)?,
            output_norm: Norm::prepare(checkpoint, config, &name("output"), image)?,
        })
    }

    /// Only attention looks beyond a token's own row, and only within its input.
    pub fn forward(
        &self,
        image: &Image,
        inputs: &[Tokens],
        states: &mut [f32],
        Scratch { quantized, product, context, scores }: &mut Scratch,
    ) {
        let width = self.width;
        kernels::quantize(states, width, quantized);
        let projected = self.query_key_value.apply(image, quantized, product);
        let context = context.resized(states.len());
        let mut start = 0;
        for input in inputs {
            let end = start + input.ids.len() * width;
            let own = &projected[3 * start..3 * end];
            kernels::attend(own, width, self.heads, scores, &mut context[start..end]);
            start = end;
        }
        kernels::quantize(context, width, quantized);
        let update = self.attention_output.apply(image, quantized, product);
        self.attention_norm.apply(image, states, update);

        kernels::quantize(states, width, quantized);
        let inner = self.expand.apply(image, quantized, product);
        kernels::gelu(inner);
        kernels::quantize(inner, self.inner_width, quantized);
        let update = self.contract.apply(image, quantized, product);
        self.output_norm.apply(image, states, update);
    }
}
