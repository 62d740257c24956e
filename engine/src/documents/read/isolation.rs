//! Runs PDF extraction where its failure costs only that file.
//!
//! A worker reads one line of JSON (`Request`) and then the PDF from standard input, and writes a
//! `Result<Extracted, ReadError>` as JSON. The password never appears in its arguments.

use std::ffi::OsString;
use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Extracted, ReadError, ReadOptions, pdf};

const STACK_BYTES: usize = 64 << 20;
#[cfg(target_os = "linux")]
const WORKER_MEMORY: u64 = 4 << 30;
const BASE_TIME: Duration = Duration::from_secs(30);
const TIME_PER_MIB: Duration = Duration::from_secs(2);

/// Where PDF extraction runs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Isolation {
    /// In a thread. A panic or a hang fails the file, though a hung thread runs on; a stack
    /// overflow or exhausted memory ends the process.
    #[default]
    Thread,
    /// In a process of its own, which any failure costs only the file.
    Worker {
        /// A program that calls [`serve_worker`].
        program: PathBuf,
        /// The arguments that make it do so.
        args: Vec<OsString>,
    },
}

#[derive(Serialize, Deserialize)]
struct Request {
    password: Option<String>,
    timeout: Duration,
}

pub(super) fn extract_pdf(bytes: &[u8], options: &ReadOptions) -> Result<Extracted, ReadError> {
    let timeout = options.timeout.unwrap_or(BASE_TIME + TIME_PER_MIB * (bytes.len() >> 20) as u32);
    let request = Request { password: options.password.clone(), timeout };
    match &options.isolation {
        Isolation::Thread => in_thread(bytes.to_vec(), request),
        Isolation::Worker { program, args } => in_worker(bytes, &request, program, args),
    }
}

/// Serves one extraction on standard input and output, for [`Isolation::Worker`]. On Linux it
/// limits the memory of the whole process, which should exit when this returns.
pub fn serve_worker() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    for (resource, limit) in
        [(rustix::process::Resource::Data, WORKER_MEMORY), (rustix::process::Resource::Core, 0)]
    {
        let inherited = rustix::process::getrlimit(resource);
        let current = Some(inherited.current.map_or(limit, |current| current.min(limit)));
        rustix::process::setrlimit(resource, rustix::process::Rlimit { current, ..inherited })?;
    }
    let (mut request, mut bytes) = (String::new(), Vec::new());
    let mut input = io::stdin().lock();
    input.read_line(&mut request)?;
    input.read_to_end(&mut bytes)?;
    // The worker keeps the time limit too, so that it ends even if its parent is killed.
    let reply = in_thread(bytes, serde_json::from_str(&request)?);
    io::stdout().write_all(&serde_json::to_vec(&reply)?)?;
    io::stdout().flush()
}

fn in_thread(bytes: Vec<u8>, request: Request) -> Result<Extracted, ReadError> {
    within(request.timeout, move || pdf::extract(bytes, request.password.as_deref()))?
}

fn in_worker(
    bytes: &[u8],
    request: &Request,
    program: &Path,
    args: &[OsString],
) -> Result<Extracted, ReadError> {
    let header = serde_json::to_string(request).map_err(crashed)? + "\n";
    let mut worker = Command::new(program)
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(|error| crashed(format!("cannot start {}: {error}", program.display())))?;
    let pipes = worker.stdin.take().zip(worker.stdout.take());
    let message = [header.as_bytes(), bytes].concat();
    let reply = within(request.timeout, move || {
        let (mut input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all(&message)?;
        drop((input, message));
        io::read_to_string(output)
    });
    let status = worker.kill().and_then(|()| worker.wait()).map_err(crashed)?;
    let reply = reply?.ok().and_then(|reply| serde_json::from_str(&reply).ok());
    reply.unwrap_or_else(|| Err(crashed(format!("the worker gave no answer ({status})"))))
}

/// Runs `work` in a thread. A panic unwinds that thread alone, and drops its end of the channel.
fn within<T: Send + 'static>(
    timeout: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ReadError> {
    let (sender, receiver) = mpsc::channel();
    let thread = thread::Builder::new().name("pdf".into()).stack_size(STACK_BYTES);
    thread.spawn(move || sender.send(work()).is_ok()).map_err(crashed)?;
    receiver.recv_timeout(timeout).map_err(|error| match error {
        RecvTimeoutError::Timeout => ReadError::TimedOut(timeout),
        RecvTimeoutError::Disconnected => crashed("the parser panicked"),
    })
}

fn crashed(cause: impl ToString) -> ReadError {
    ReadError::Crashed(cause.to_string())
}
