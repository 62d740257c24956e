//! Spreads a batch over the cores, in groups of texts small enough to stay in cache.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::{panic, thread};

use super::Transformer;
use super::layer::Scratch;
use crate::Error;
use crate::files::Image;
use crate::kernels::Buffer;
use crate::tokenizer::Tokens;

/// A group is closed once it has this many tokens.
const GROUP_TOKENS: usize = 96;
/// About a group's worth of text, and the least that repays starting a thread.
const BYTES_PER_THREAD: usize = 384;
/// What the special tokens around a text weigh, in bytes of text.
const FRAME_BYTES: usize = 8;

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

impl Transformer {
    /// Tokenizes each job's input, and hands the final states of its tokens to `finish` along with
    /// its output. `sizes` are the inputs' lengths in bytes.
    ///
    /// Threads last for one call: a pool would not survive a fork.
    pub fn run<I, O>(
        &self,
        image: &Image,
        jobs: impl Iterator<Item = (I, O)> + Send,
        sizes: impl ExactSizeIterator<Item = usize>,
        tokenize: impl Fn(I) -> Result<Tokens, Error> + Sync,
        finish: impl Fn(&[f32], O) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let most = sizes.len();
        let wanted = sizes.map(|size| size + FRAME_BYTES).sum::<usize>() / BYTES_PER_THREAD;
        let threads = if most.min(wanted) > 1 { most.min(wanted).min(*CORES) } else { 1 };
        let jobs = Mutex::new(jobs);
        let next_job = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || {
            let (mut states, mut scratch) = (Buffer::default(), Scratch::default());
            loop {
                let (mut inputs, mut outputs, mut tokens) = (Vec::new(), Vec::new(), 0);
                while tokens < GROUP_TOKENS
                    && let Some((input, output)) = next_job()
                {
                    let input = tokenize(input)?;
                    tokens += input.ids.len();
                    inputs.push(input);
                    outputs.push(output);
                }
                if inputs.is_empty() {
                    return Ok(());
                }
                let states = states.resized(tokens * self.width());
                self.forward(image, &inputs, states, &mut scratch)?;
                let mut rest = &*states;
                for (input, output) in inputs.iter().zip(outputs) {
                    let own;
                    (own, rest) = rest.split_at(input.ids.len() * self.width());
                    finish(own, output)?;
                }
            }
        };
        thread::scope(|scope| {
            // If a thread cannot be started, the others take its share.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
            work()?;
            helpers.into_iter().try_for_each(|helper| {
                helper.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
            })
        })
    }
}
