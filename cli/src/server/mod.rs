//! The HTTP API and the console's files.

mod connections;
mod endpoints;
mod failure;
mod limits;
mod masking;
mod metrics;
mod openapi;
mod routes;
mod same_site;
mod tokens;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::{NonZeroU32, NonZeroUsize};
use std::sync::Arc;

use anyhow::{Context as _, Result};
use clap::Args;
use lazaretto::Lazaretto;
use tokio::net::TcpListener;

use self::limits::Limits;
use self::metrics::Metrics;
pub use self::tokens::{Issued, Tokens};

/// Where a server listens, and how much it takes.
#[derive(Args)]
#[command(next_help_heading = "Server")]
pub struct Settings {
    /// The address to listen on
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    pub bind: IpAddr,
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 7740)]
    port: u16,
    /// A name or address by which clients reach this server, besides its own address and localhost
    #[arg(long = "allow-host", value_name = "NAME", value_parser = same_site::parse_name)]
    names: Vec<String>,
    /// Requests a second, for each token
    #[arg(long, value_name = "N", default_value = "10000")]
    rate: NonZeroU32,
    /// The largest request body
    #[arg(long, value_name = "BYTES", default_value_t = 8 << 20)]
    max_body: usize,
    /// Open connections; past this, the one that has been idle longest is closed
    #[arg(long, value_name = "N", default_value = "512")]
    max_connections: NonZeroUsize,
}

/// What every request shares.
struct Server {
    store: Lazaretto,
    tokens: Tokens,
    settings: Settings,
    limits: Limits,
    metrics: Metrics,
}

/// Serves until the process is told to stop. `announce` is called once clients can connect.
pub fn run(
    store: Lazaretto,
    tokens: Tokens,
    settings: Settings,
    announce: impl FnOnce(SocketAddr, &Tokens) -> Result<()>,
) -> Result<()> {
    tokio::runtime::Runtime::new()?.block_on(async {
        let address = SocketAddr::new(settings.bind, settings.port);
        let listener = TcpListener::bind(address).await.map_err(|cause| {
            anyhow::anyhow!("cannot listen on {address}: {cause}; try another --port or --bind")
        })?;
        let stop = stop_signal().context("cannot listen for signals")?;
        let (limits, metrics) = (Limits::new(&settings), Metrics::new());
        let server = Arc::new(Server { store, tokens, settings, limits, metrics });
        let router = routes::router(server.clone());
        announce(listener.local_addr()?, &server.tokens)?;
        connections::serve(listener, router, &server, stop).await;
        Ok(())
    })
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
